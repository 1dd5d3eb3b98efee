// The functions that an object's symbol tables name.
#pragma once

#include <elf-object/file.hpp>

#include "debug-info/address_index.hpp"
#include "elf-object/go_tables.hpp"

namespace phost::symbols {

struct Symbol {
  const char* name;  // mangled, and perhaps with a version
  uint16_t version;  // its index in .gnu.version, or 0
  uint8_t binding;   // STB_*
  bool indirect;     // an IFUNC: the code is the resolver's
  bool superseded;   // kept for programs that were linked against an older version
  bool sized;
};

// Merges .dynsym, .symtab, the debug file's .symtab and the table in .gnu_debugdata.
class SymbolTable {
 public:
  using Entry = AddressIndex<Symbol>::Entry;

  // The files outlive the table. `debug` may be null.
  SymbolTable(const elf::File& file, const elf::File* debug);

  // For a file without a full table of its own.
  void add(const elf::GoTables& tables);

  // Of several names for the code at a link address, the one that a programmer would write.
  [[nodiscard]] const Entry* find(uint64_t address) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return index_.entries(); }

 private:
  struct Label {
    uint64_t address;
    uint64_t limit;
    Symbol symbol;
  };

  void read(const elf::File& file, uint32_t table_type, std::vector<Label>& labels);
  void add_labels(std::vector<Label> labels);

  std::unique_ptr<elf::File> embedded_;
  AddressIndex<Symbol> index_;
};

}  // namespace phost::symbols
