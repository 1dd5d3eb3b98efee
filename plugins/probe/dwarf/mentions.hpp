// Narrowing the search for a name to a few units, without parsing any.
#pragma once

#include <debug-info/dwarf/debug_info.hpp>

namespace phost::probe {

// Whether an entry may take its name from another unit, as after link-time optimisation or dwz.
bool units_share_names(const symbols::DebugInfo& info);

// The sorted offsets in .debug_info at which a name may be spelled out or pointed to. Nothing if
// the bytes cannot tell.
std::optional<std::vector<uint64_t>> find_mentions(const symbols::DebugInfo& info,
                                                   std::string_view name);

}  // namespace phost::probe
