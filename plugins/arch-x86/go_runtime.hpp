// The places in Go's runtime where stacks start and are switched, of which its tables say nothing.
#pragma once

#include "code.hpp"

namespace phost::x86 {

void recognize_go_runtime(const Code& code, phost_frame_rule& rule);

}  // namespace phost::x86
