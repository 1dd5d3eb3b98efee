// How s390x functions call each other.
#pragma once

#include <phost/draft/frame_model.h>

namespace phost::s390x {

extern const phost_frame_model frames;

}  // namespace phost::s390x
