// Code that CFI does not describe, or describes wrongly: signal trampolines and outermost frames.
#pragma once

#include "code.hpp"

namespace phost::x86 {

void recognize(const Code& code, phost_frame_rule& rule);

}  // namespace phost::x86
