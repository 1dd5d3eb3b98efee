// libunwind's remote API as a second interpreter of .eh_frame.
#pragma once

#include "frame-rules/walker.hpp"

namespace phost::unwind {

// It takes the frames of phost's own ABI whose objects have a search table in .eh_frame_hdr.
std::unique_ptr<Engine> make_libunwind_engine(const phost_host& host);

}  // namespace phost::unwind
