// One program or library, with all that is known about its code.
#pragma once

#include "debug-info/dwarf/debug_info.hpp"
#include "debug-info/elf/symbol_table.hpp"
#include "debug-info/names.hpp"
#include "elf-object/go_tables.hpp"

namespace phost::symbols {

class Module {
 public:
  // The host, `files` and the object outlive it.
  Module(const phost_host& host, DebugFiles& files, const phost_object& object,
         std::unique_ptr<elf::File> file);

  // Appends the locations of the instruction at an offset in the file, innermost first, if any
  // are known.
  void describe(uint64_t offset, uint32_t detail, Names& names, std::vector<phost_location>& out);

  [[nodiscard]] const elf::File& file() const { return *file_; }
  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  [[nodiscard]] bool has_debug_file() const { return debug_file_ != nullptr; }
  // Null if there is none. The first call decides whether it knows variables.
  DebugInfo* debug_info(bool with_variables = false);
  // Null unless it has Go code.
  const elf::GoTables* go_tables();
  // The file with the most complete symbol table.
  [[nodiscard]] const elf::File& fullest_file() const {
    return debug_file_ ? *debug_file_ : *file_;
  }

 private:
  const phost_host& host_;
  DebugFiles& files_;
  const phost_object& object_;
  std::unique_ptr<elf::File> file_;
  std::unique_ptr<elf::File> debug_file_;
  SymbolTable symbols_;
  std::optional<AddressIndex<const char*>> plt_;
  const elf::File* dwarf_file_ = nullptr;
  std::optional<DebugInfo> debug_info_;
  bool sought_go_tables_ = false;
  std::optional<elf::GoTables> go_tables_;
};

}  // namespace phost::symbols
