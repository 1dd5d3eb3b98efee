#include "dwarf/mentions.hpp"

#include <dwarf.h>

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

bool crosses_units(const symbols::DebugInfo& info, char attribute) {
  return info.shared_sections() != nullptr ||
         !find_all(section(info, ".debug_abbrev"), std::string{attribute, DW_FORM_ref_addr})
              .empty();
}

}  // namespace

Mentions::Mentions(const symbols::DebugInfo& info, std::string_view name) : info_(info) {
  const bool shares_declarations = crosses_units(info, DW_AT_specification);
  units_share_ = shares_declarations || crosses_units(info, DW_AT_abstract_origin);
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

void Mentions::add_number(uint32_t number) {
  if (--searches_left_ >= 0) {
    const uint32_t stored =
        Reader({reinterpret_cast<const uint8_t*>(&number), 4}, info_.sections().encoding()).u32();
    std::ranges::copy(
        find_all(section(info_, ".debug_info"), {reinterpret_cast<const char*>(&stored), 4}),
        std::inserter(offsets_, offsets_.end()));
  }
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
