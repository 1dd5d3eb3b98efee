// From a function's name to the places where calls enter it.
#pragma once

#include <set>

#include "debug-info/module.hpp"

namespace phost::symbols {

// Compilers call their copies of a function "name.isra.0", "name.constprop.1" or "name.avx2". But
// no call of the function enters at a piece: "name.cold", "name.part.0" or "name.resolver".
bool is_piece(std::string_view symbol);

// Offsets in the module's file. `name` is plain, mangled or demangled without parameters. The
// result covers every overload, static namesake and specialised copy, and every version unless
// the name ends in "@VERSION". For an IFUNC it is the code that calls really run. Throws if there
// is none.
std::set<uint64_t> function_entries(const Module& module, std::string_view name);

}  // namespace phost::symbols
