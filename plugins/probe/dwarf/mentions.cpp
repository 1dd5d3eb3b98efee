#include "dwarf/mentions.hpp"

#include <dwarf.h>

#include <algorithm>
#include <elf-object/leb128.hpp>

namespace phost::probe {
namespace {

Bytes section(const symbols::DebugInfo& info, std::string_view name) {
  return symbols::section_in(info.sections().map(), name);
}

// memchr is many times faster than memmem, if the byte that it looks for is rare. Low numbers and
// NULs are common in DWARF, so it gets the highest.
std::vector<uint64_t> find_all(Bytes bytes, std::string_view wanted) {
  const Bytes pattern = as_bytes(wanted);
  const size_t key = std::ranges::max_element(pattern) - pattern.begin();
  const std::string_view text = as_text(bytes);
  std::vector<uint64_t> offsets;
  for (size_t at = key; (at = text.find(wanted[key], at)) != std::string_view::npos; ++at) {
    if (text[at - key] == wanted[0] && text.substr(at - key).starts_with(wanted)) {
      offsets.push_back(at - key);
    }
  }
  return offsets;
}

// A bit for each form, of those below 64, in which any unit gives an attribute.
uint64_t forms_of(const symbols::DebugInfo& info, uint64_t wanted) {
  uint64_t forms = 0;
  for (Reader table(section(info, ".debug_abbrev")); table.remaining() != 0;) {
    if (take_leb128(table) == 0) {
      continue;
    }
    take_leb128(table);  // the tag
    table.u8();          // whether it has children
    for (uint64_t attribute = 1; attribute != 0;) {
      attribute = take_leb128(table);
      const uint64_t form = take_leb128(table);
      forms |= attribute == wanted && form < 64 ? uint64_t{1} << form : 0;
      if (form == DW_FORM_implicit_const) {
        take_leb128(table);
      }
    }
  }
  return forms;
}

}  // namespace

Mentions::Mentions(const symbols::DebugInfo& info, std::string_view name) : info_(info) {
  constexpr uint64_t global = 1U << DW_FORM_ref_addr;
  const uint64_t origins = forms_of(info, DW_AT_abstract_origin);
  const bool shares_declarations =
      info.shared_sections() != nullptr || (forms_of(info, DW_AT_specification) & global) != 0;
  units_share_ = shares_declarations || (origins & global) != 0;
  has_short_references_ = (origins & ~(global | 1U << DW_FORM_ref4)) != 0;
  // Names that go by number, or that lie in other files, leave no such trace.
  if (name.empty() || shares_declarations || !section(info, ".debug_str_offsets").empty() ||
      !section(info, ".debug_addr").empty()) {
    searches_left_ = -1;
    return;
  }
  const std::string ended = std::string(name) + '\0';
  std::ranges::copy(find_all(section(info, ".debug_info"), ended),
                    std::inserter(offsets_, offsets_.end()));
  for (const uint64_t copy : find_all(section(info, ".debug_str"), ended)) {
    add_number(copy);
  }
}

void Mentions::search(uint32_t number, uint64_t start, uint64_t end) {
  Reader bytes = Reader(section(info_, ".debug_info")).at(start);
  const uint32_t stored =
      Reader({reinterpret_cast<const uint8_t*>(&number), 4}, info_.sections().encoding()).u32();
  for (const uint64_t offset : find_all(bytes.take(std::min(end - start, bytes.remaining())),
                                        {reinterpret_cast<const char*>(&stored), 4})) {
    offsets_.insert(start + offset);
  }
}

void Mentions::add_number(uint32_t number) {
  if (--searches_left_ >= 0) {
    search(number, 0, UINT64_MAX);
  }
}

bool Mentions::add_references_in_unit(uint64_t offset, uint64_t unit_start, uint64_t unit_end) {
  const bool is_new = unit_referents_.insert(offset).second;
  if (is_new) {
    search(offset - unit_start, unit_start, unit_end);
  }
  return is_new;
}

bool Mentions::add_references(uint64_t offset) {
  const bool is_new = units_share_ && can_tell() && referents_.insert(offset).second;
  if (is_new) {
    add_number(offset);
  }
  return is_new;
}

bool Mentions::any_within(uint64_t start, uint64_t end) const {
  return !can_tell() || offsets_.lower_bound(start) != offsets_.lower_bound(end);
}

}  // namespace phost::probe
