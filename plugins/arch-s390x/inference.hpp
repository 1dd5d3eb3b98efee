// Rules for code that has no CFI, such as GCC's start files and some linkers' PLTs.
#pragma once

#include <phost/draft/frame_model.h>

namespace phost::s390x {

// Follows the code to its epilogue, which says where the prologue saved the registers.
void infer(const phost_code_site* site, phost_frame_rule* rule);

}  // namespace phost::s390x
