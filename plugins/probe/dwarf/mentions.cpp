#include "dwarf/mentions.hpp"

#include <dwarf.h>

namespace phost::probe {
namespace {

Bytes section(const symbols::DebugInfo& info, std::string_view name) {
  return symbols::section_in(info.sections().map(), name);
}

void find_all(Bytes bytes, std::string_view wanted, std::vector<uint64_t>& offsets) {
  for (size_t at = 0; at < bytes.size(); ++at) {
    const void* found = ::memmem(&bytes[at], bytes.size() - at, wanted.data(), wanted.size());
    if (found == nullptr) {
      return;
    }
    at = static_cast<const uint8_t*>(found) - bytes.data();
    offsets.push_back(at);
  }
}

}  // namespace

bool units_share_names(const symbols::DebugInfo& info) {
  std::vector<uint64_t> uses;
  for (const char attribute : {DW_AT_abstract_origin, DW_AT_specification}) {
    find_all(section(info, ".debug_abbrev"), std::string{attribute, DW_FORM_ref_addr}, uses);
  }
  return !uses.empty() || info.shared_sections() != nullptr;
}

std::optional<std::vector<uint64_t>> find_mentions(const symbols::DebugInfo& info,
                                                   std::string_view name) {
  constexpr size_t most_copies = 8;
  const std::string ended = std::string(name) + '\0';
  std::vector<uint64_t> copies;
  find_all(section(info, ".debug_str"), ended, copies);
  // Names that go by number, or that lie in split units, leave no such trace.
  if (copies.size() > most_copies || !section(info, ".debug_str_offsets").empty() ||
      !section(info, ".debug_addr").empty()) {
    return std::nullopt;
  }
  std::vector<uint64_t> mentions;
  find_all(section(info, ".debug_info"), ended, mentions);
  for (const uint64_t copy : copies) {
    const auto pointer = static_cast<uint32_t>(copy);
    const uint32_t stored =
        Reader({reinterpret_cast<const uint8_t*>(&pointer), 4}, info.sections().encoding()).u32();
    find_all(section(info, ".debug_info"), {reinterpret_cast<const char*>(&stored), 4}, mentions);
  }
  std::ranges::sort(mentions);
  return mentions;
}

}  // namespace phost::probe
