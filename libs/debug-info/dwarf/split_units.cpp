#include "debug-info/dwarf/split_units.hpp"

#include "debug-info/dwarf/entries.hpp"

namespace phost::symbols {
namespace {

constexpr std::string_view split_sections[] = {".debug_info",     ".debug_abbrev",
                                               ".debug_str",      ".debug_str_offsets",
                                               ".debug_rnglists", ".debug_cu_index"};

uint64_t id_of(Dwarf_Die& unit) {
  uint64_t id = 0;
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  return id;
}

// Version 2, GNU's, numbers the first three as version 5 does, and has no range lists.
std::string_view column_section(uint32_t column, bool standard) {
  switch (column) {
    case 1:
      return ".debug_info";
    case 3:
      return ".debug_abbrev";
    case 6:
      return ".debug_str_offsets";
    case 8:
      return standard ? ".debug_rnglists" : "";
    default:
      return "";
  }
}

// One unit's share of a package (DWARF 5, section 7.3.5.3), or nothing.
SectionMap contributions(const Sections& package, uint64_t id) {
  Reader index = package.reader(".debug_cu_index");
  const bool standard = index.at(0).u16() == 5;
  index.skip(4);
  const uint64_t column_count = index.u32();
  const uint64_t unit_count = index.u32();
  const uint64_t slot_count = index.u32();
  Reader ids(index.take(slot_count * 8), index.encoding());
  Reader rows(index.take(slot_count * 4), index.encoding());
  uint64_t row = 0;
  while (row == 0 && rows.remaining() > 0) {
    const uint32_t candidate = rows.u32();
    row = ids.u64() == id ? candidate : 0;
  }
  if (row == 0) {
    return {};
  }
  // The columns' names, then a row of offsets for each unit, then a row of sizes for each.
  Reader offsets = index.at(index.position() + row * column_count * 4);
  Reader sizes = index.at(index.position() + (unit_count + row) * column_count * 4);
  SectionMap parts = {{".debug_str", section_in(package.map(), ".debug_str")}};
  for (uint64_t i = 0; i < column_count && index.ok(); ++i) {
    const std::string_view name = column_section(index.u32(), standard);
    const Bytes part = package.reader(name).at(offsets.u32()).take(sizes.u32());
    if (!part.empty()) {
      parts[name] = part;
    }
  }
  return parts;
}

}  // namespace

std::optional<Dwarf_Die> SplitUnits::find(Dwarf_Die& skeleton) {
  const char* given = text_of(skeleton, DW_AT_dwo_name);
  given = given != nullptr ? given : text_of(skeleton, DW_AT_GNU_dwo_name);
  if (given == nullptr) {
    return std::nullopt;
  }
  const std::string program = elf::original_path(object_);
  if (!packages_) {
    packages_.emplace();
    for (const auto& file : locator_.open_each(object_, program + ".dwp")) {
      packages_->emplace_back(*file, split_sections);
    }
  }
  for (const Sections& package : *packages_) {
    if (auto unit = join(skeleton, contributions(package, id_of(skeleton)))) {
      return unit;
    }
  }

  // Where the compiler wrote it, or beside the program.
  const std::string name = given;
  const char* folder = text_of(skeleton, DW_AT_comp_dir);
  for (const std::string& path :
       {folder == nullptr || name.starts_with('/') ? name : folder + ("/" + name),
        elf::folder_of(program) + name,
        elf::folder_of(program) + name.substr(name.rfind('/') + 1)}) {
    for (const auto& file : locator_.open_each(object_, path)) {
      Sections sections(*file, split_sections);
      if (auto unit = join(skeleton, sections.map())) {
        files_.push_back(std::move(sections));
        return unit;
      }
    }
  }
  return std::nullopt;
}

// A split unit's addresses, and before version 5 its range lists, stay in the program. Their
// numbers count from bases that the skeleton gives, so the sections are cut to start there.
std::optional<Dwarf_Die> SplitUnits::join(Dwarf_Die& skeleton, SectionMap parts) {
  const uint64_t addresses = number_of(skeleton, DW_AT_addr_base)
                                 .value_or(number_of(skeleton, DW_AT_GNU_addr_base).value_or(0));
  const uint64_t ranges = number_of(skeleton, DW_AT_GNU_ranges_base).value_or(0);
  parts[".debug_addr"] = sections_.reader(".debug_addr").at(addresses).rest();
  parts[".debug_ranges"] = sections_.reader(".debug_ranges").at(ranges).rest();

  Dwarf* dwarf = sessions_.emplace_back(program_, parts).get();
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (id_of(unit) == id_of(skeleton)) {
      return unit;
    }
  }
  sessions_.pop_back();
  return std::nullopt;
}

}  // namespace phost::symbols
