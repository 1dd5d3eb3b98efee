// Written by scripts/generate-tables from the kernel's UAPI headers.
// clang-format off
#pragma once

#include <phost/arch.h>

namespace phost {
extern const phost_uapi uapi_aarch64;
}
