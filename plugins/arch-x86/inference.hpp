// Rules for functions that have no CFI, from their instructions.
#pragma once

#include "code.hpp"

namespace phost::x86 {

// Follows the function to its return. If it has none, looks back for its prologue instead.
void infer(const Code& code, phost_frame_rule& rule);

}  // namespace phost::x86
