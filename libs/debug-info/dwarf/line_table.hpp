// One compilation unit's map from addresses to source lines.
#pragma once

#include "debug-info/address_index.hpp"
#include "debug-info/dwarf/sections.hpp"

namespace phost::symbols {

// Reads .debug_line, versions 2 to 5. libdw's reader merges a unit's sequences into one sorted
// list, in which the rows of a discarded function, left at address 0, take the place of real ones.
// Here each sequence stays apart, and a row takes 16 bytes.
class LineTable {
 public:
  struct Row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
  };

  // A row that the compiler recommends for a breakpoint.
  struct Statement : Row {
    bool ends_prologue;
  };
  enum class Keep : uint8_t { names, rows, statements };  // each with those before it

  // `folder` is the unit's DW_AT_comp_dir. It and the sections outlive the table. What follows a
  // fault in the table is missing.
  LineTable(const Sections& sections, uint64_t offset, std::string_view folder,
            Keep keep = Keep::rows);

  [[nodiscard]] const Row* find(uint64_t address) const;
  // The full path of a file, by its number in a row or in DW_AT_call_file; or null.
  const char* path(uint64_t file);
  [[nodiscard]] size_t file_count() const { return files_.size(); }
  [[nodiscard]] const std::vector<Statement>& statements() const { return statements_; }

 private:
  struct Header;
  struct File {
    std::string_view name;
    uint64_t folder = 0;
    std::string path;  // made on first use
  };
  struct Sequence {
    uint32_t first;
    uint32_t end;
  };

  void read_old_names(Reader& in);
  static std::vector<File> read_names(Reader& in, const Sections& sections, size_t offset_size);
  void run(Reader program, const Header& header);

  std::string_view unit_folder_;
  std::vector<File> folders_;
  std::vector<File> files_;
  std::vector<Row> rows_;
  std::vector<Statement> statements_;
  AddressIndex<Sequence> sequences_;
};

}  // namespace phost::symbols
