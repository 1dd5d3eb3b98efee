// From names and source lines to the code that DWARF says they became.
#pragma once

#include <debug-info/dwarf/debug_info.hpp>
#include <debug-info/dwarf/entries.hpp>
#include <functional>

namespace phost::probe {

class Mentions;

// One copy of a function's code: out of line, or inlined.
struct Instance {
  std::vector<Dwarf_Die> nest;  // the function that holds the code, then each inlined call
  uint64_t split_base;
  uint64_t start;  // where it is entered

  [[nodiscard]] Dwarf_Die entry() const { return nest.back(); }
  [[nodiscard]] bool inlined() const { return nest.size() > 1; }
  // Whether the code of an entry in its unit holds an address.
  [[nodiscard]] bool covers(Dwarf_Die scope, uint64_t address) const;
};

struct SourceLine {
  std::string_view file;  // lives as long as the index; empty if unknown
  uint32_t line = 0;
};

// With its scope, if DWARF has a mangled name.
std::string function_name(Dwarf_Die entry);

// Addresses are link addresses. Nothing is read until it is asked for.
class Index {
 public:
  explicit Index(symbols::DebugInfo& info) : info_(info) {}

  // `name` may be mangled, a glob, or a C++ name with or without its scope.
  std::vector<Instance> named(const std::string& name);
  std::vector<Instance> declared_in(std::string_view file);
  // Those that hold an address, the outermost first.
  std::vector<Instance> at(uint64_t address);

  SourceLine declaration(Dwarf_Die entry) {
    return source_of(entry, DW_AT_decl_file, DW_AT_decl_line);
  }
  SourceLine line_at(const Instance& instance, uint64_t address);
  // By line of the function's own text: the first address at which the instance runs it.
  std::map<uint32_t, uint64_t> stops(const Instance& instance);
  uint64_t prologue_end(const Instance& instance);

 private:
  struct Search;

  struct Extent {
    Dwarf_Off start;  // of the unit's entry
    Dwarf_Off end;
  };

  [[nodiscard]] std::vector<Extent> units() const;
  static bool needs_another_pass(Search& search, Mentions& mentions, uint64_t unit_end);
  void search_unit(Dwarf_Die unit, Search& search);
  void walk(Dwarf_Die& parent, Search& search, int depth);
  bool is_own_piece(const std::vector<Dwarf_Die>& nest);
  symbols::LineTable& table_of(Dwarf_CU* unit, symbols::LineTable::Keep keep);
  SourceLine source_of(Dwarf_Die entry, unsigned file_attribute, unsigned line_attribute);

  symbols::DebugInfo& info_;
  std::unordered_map<Dwarf_CU*, std::optional<Dwarf_Die>> splits_;  // by skeleton
  std::unordered_map<Dwarf_CU*, Dwarf_CU*> skeletons_;
  std::map<std::pair<Dwarf_CU*, symbols::LineTable::Keep>, symbols::LineTable> tables_;
};

}  // namespace phost::probe
