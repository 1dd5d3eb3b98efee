#include "debug-info/dwarf/debug_info.hpp"

#include <elf-object/build_id.hpp>
#include <unordered_set>

#include "debug-info/dwarf/entries.hpp"

namespace phost::symbols {
namespace {

constexpr std::string_view all_sections[] = {
    ".debug_info", ".debug_abbrev",   ".debug_addr",     ".debug_aranges", ".debug_ranges",
    ".debug_line", ".debug_line_str", ".debug_rnglists", ".debug_str",     ".debug_str_offsets",
    ".debug_loc",  ".debug_loclists", ".debug_types",    ".debug_frame"};
constexpr size_t variable_section_count = 4;  // the last ones
constexpr std::string_view dwz_sections[] = {".debug_info", ".debug_abbrev", ".debug_str",
                                             ".debug_line", ".debug_line_str"};

}  // namespace

DebugInfo::SharedFile::SharedFile(std::unique_ptr<elf::File> opened)
    : file(std::move(opened)), sections(*file, dwz_sections), session(*file, sections.map()) {}

DebugInfo::DebugInfo(DebugFiles& files, const phost_object& object, const elf::File& file,
                     bool with_variables)
    : sections_(file, std::span(all_sections)
                          .first(std::size(all_sections) -
                                 (with_variables ? 0 : variable_section_count))),
      session_(file, sections_.map()),
      split_(files.locator(), object, file, sections_) {
  if (session_.get() != nullptr) {
    open_shared(files, object, file);
    index_listed_units();
  }
}

// dwz's link holds a path, a NUL and a build-id.
void DebugInfo::open_shared(DebugFiles& files, const phost_object& object, const elf::File& file) {
  const elf::Section* section = file.section(".gnu_debugaltlink");
  if (section == nullptr) {
    return;
  }
  Reader link(elf::File::bytes(*section));
  const std::string name(link.padded_text(as_text(link.rest()).find('\0') + 1));
  if (auto shared = files.open_shared(object, file, name, elf::make_build_id(link.rest()))) {
    dwarf_setalt(session_.get(), shared_.emplace(std::move(shared)).session.get());
  }
}

void DebugInfo::index_listed_units() {
  Dwarf_Aranges* table = nullptr;
  size_t count = 0;
  if (sections_.map().contains(".debug_aranges") &&
      dwarf_getaranges(session_.get(), &table, &count) != 0) {
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Addr start = 0;
    Dwarf_Word length = 0;
    Dwarf_Off unit = 0;
    dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &length, &unit);
    if (!is_discarded(start)) {
      ranges_.add(start, start + length, unit);
    }
  }
  ranges_.sort();
}

// clang writes no .debug_aranges, so its units have to be asked one by one.
void DebugInfo::index_other_units() {
  all_indexed_ = true;
  std::unordered_set<Dwarf_Off> listed;
  for (const auto& range : ranges_.entries()) {
    listed.insert(range.value);
  }
  Dwarf_Die entry;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(session_.get(), next, &next, nullptr, nullptr, &entry, nullptr) == 0;) {
    if (entry.addr == nullptr || listed.contains(dwarf_dieoffset(&entry))) {
      continue;
    }
    for_each_range(entry, 0, [&](uint64_t start, uint64_t end) {
      ranges_.add(start, end, dwarf_dieoffset(&entry));
    });
  }
  ranges_.sort();
}

DebugInfo::Unit* DebugInfo::unit_at(uint64_t address) {
  const auto* range = ranges_.find(address, std::less<>());
  if (range == nullptr && !all_indexed_) {
    index_other_units();
    range = ranges_.find(address, std::less<>());
  }
  if (range == nullptr) {
    return nullptr;
  }
  Unit& unit = units_[range->value];
  if (unit.entry.cu == nullptr &&
      dwarf_offdie(session_.get(), range->value, &unit.entry) == nullptr) {
    return nullptr;
  }
  return &unit;
}

std::optional<Dwarf_Die> DebugInfo::unit_entry_at(uint64_t address) {
  const Unit* unit = unit_at(address);
  return unit != nullptr ? std::optional(unit->entry) : std::nullopt;
}

Functions& DebugInfo::functions_of(Unit& unit) {
  if (unit.functions) {
    return *unit.functions;
  }
  if (const std::optional<Dwarf_Die> split = split_.find(unit.entry)) {
    Dwarf_Addr base = 0;
    dwarf_lowpc(&unit.entry, &base);
    return unit.functions.emplace(*split, base);
  }
  return unit.functions.emplace(unit.entry, 0);
}

LineTable& DebugInfo::lines_of(Unit& unit) {
  if (unit.lines) {
    return *unit.lines;
  }
  const char* folder = text_of(unit.entry, DW_AT_comp_dir);
  return unit.lines.emplace(sections_, number_of(unit.entry, DW_AT_stmt_list).value_or(UINT64_MAX),
                            folder != nullptr ? folder : "");
}

void DebugInfo::describe(uint64_t address, uint32_t detail, std::vector<phost_location>& out) {
  Unit* unit = unit_at(address);
  if (unit == nullptr) {
    return;
  }
  LineTable* lines = (detail & PHOST_RESOLVE_LINES) != 0 ? &lines_of(*unit) : nullptr;
  phost_location location{};
  if (const LineTable::Row* row = lines != nullptr ? lines->find(address) : nullptr) {
    location.file = lines->path(row->file);
    location.line = row->line;
  }
  const Functions::Match match = functions_of(*unit).find(address);
  const Scope* scope = match.innermost;
  // Each inlined call tells the line that its caller is at.
  for (; scope != nullptr && scope->caller != nullptr; scope = scope->caller) {
    if ((detail & PHOST_RESOLVE_INLINES) == 0) {
      continue;
    }
    location.symbol = scope->name;
    location.inlined = 1;
    out.push_back(std::exchange(location, {}));
    if (lines != nullptr) {
      location.file = lines->path(scope->call_file);
      location.line = scope->call_line;
    }
  }
  if (scope != nullptr) {
    location.symbol = scope->name;
    location.symbol_offset = address - match.start;
  }
  out.push_back(location);
}

}  // namespace phost::symbols
