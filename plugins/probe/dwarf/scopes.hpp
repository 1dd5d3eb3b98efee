// The variables that the source can see at an address.
#pragma once

#include "dwarf/locations.hpp"

namespace phost::probe {

// The innermost come first. At a return the frame is gone, so only the result and the globals are
// left. `locations` outlives them.
std::vector<Variable> variables_at(Locations& locations, const Instance& instance, uint64_t address,
                                   bool at_return);

}  // namespace phost::probe
