// What one object's DWARF says about an address.
#pragma once

#include <phost/draft/symbols.h>

#include <unordered_map>

#include "debug-info/debug_files.hpp"
#include "debug-info/dwarf/functions.hpp"
#include "debug-info/dwarf/line_table.hpp"
#include "debug-info/dwarf/split_units.hpp"

namespace phost::symbols {

// Opening unpacks the sections and lists the units' address ranges. A unit's entries and lines are
// read when an address first falls in it.
class DebugInfo {
 public:
  // All of these outlive it. `file` holds the DWARF. The sections that tell where variables are
  // take as long to unpack as all the others.
  DebugInfo(DebugFiles& files, const phost_object& object, const elf::File& file,
            bool with_variables = false);

  // Appends the locations of a link address, innermost first, with names still mangled. Appends
  // nothing if no unit covers it. `detail` holds PHOST_RESOLVE_* bits.
  void describe(uint64_t address, uint32_t detail, std::vector<phost_location>& out);

  // For those who walk the entries themselves. The session may be null.
  [[nodiscard]] Dwarf* session() const { return session_.get(); }
  [[nodiscard]] const Sections& sections() const { return sections_; }
  // Those of dwz's file, or null.
  [[nodiscard]] const Sections* shared_sections() const {
    return shared_ ? &shared_->sections : nullptr;
  }
  std::optional<Dwarf_Die> unit_entry_at(uint64_t address);
  std::optional<Dwarf_Die> split_unit(Dwarf_Die& skeleton) { return split_.find(skeleton); }

 private:
  struct Unit {
    Dwarf_Die entry{};
    std::optional<Functions> functions;
    std::optional<LineTable> lines;
  };
  struct SharedFile {
    explicit SharedFile(std::unique_ptr<elf::File> opened);
    std::unique_ptr<elf::File> file;
    Sections sections;
    Session session;
  };

  void open_shared(DebugFiles& files, const phost_object& object, const elf::File& file);
  void index_listed_units();
  void index_other_units();
  Unit* unit_at(uint64_t address);
  Functions& functions_of(Unit& unit);
  LineTable& lines_of(Unit& unit);

  Sections sections_;
  std::optional<SharedFile> shared_;
  Session session_;
  SplitUnits split_;
  AddressIndex<Dwarf_Off> ranges_;  // to the offset of a unit's entry
  bool all_indexed_ = false;
  std::unordered_map<Dwarf_Off, Unit> units_;
};

}  // namespace phost::symbols
