// The types that DWARF gives variables, members and results.
#pragma once

#include <elfutils/libdw.h>

#include "subjects/variable.hpp"

namespace phost::probe {

// Both take the entry that has the type.
Type type_of(Dwarf_Die owner, bool big_endian);
std::string type_name(Dwarf_Die owner);

}  // namespace phost::probe
