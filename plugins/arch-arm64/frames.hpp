// How arm64 functions call each other.
#pragma once

#include <phost/draft/frame_model.h>

namespace phost::arm64 {

extern const phost_frame_model frames;

}  // namespace phost::arm64
