// Code that CFI does not describe, or describes wrongly: signal trampolines and outermost frames.
#pragma once

#include "code.hpp"

namespace phost::x86 {

void recognize(const Code& code, phost_frame_rule& rule);

// Whether the site is where a clone wrapper has yet to tell the child from the parent.
bool follows_clone(const Code& code);

}  // namespace phost::x86
