// Making a stack of the kernel's walk of the frame pointers.
#pragma once

#include "frame-rules/frame_list.hpp"

namespace phost::unwind {

// The walk passes over the caller of any function that has no frame record at the time. At the top
// of the stack, a sample's registers and a little of its memory put those back. Returns why the
// stack ends.
uint32_t unwind_chain(FrameList& frames);

}  // namespace phost::unwind
