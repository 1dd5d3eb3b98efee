// How x86 functions call each other.
#pragma once

#include <phost/draft/frame_model.h>

namespace phost::x86 {

extern const phost_frame_model frames_64;
extern const phost_frame_model frames_32;

}  // namespace phost::x86
