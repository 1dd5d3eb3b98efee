// Where arm64 kernels keep registers.
#pragma once

#include "arch-kit/register_order.hpp"

namespace phost::arm64 {

// DWARF numbers the general registers as the architecture does.
enum : uint8_t { x19 = 19, fp = 29, lr = 30, sp = 31 };

// x0 to x30, sp and pc: the order of perf_event, pt_regs, NT_PRSTATUS and sigcontext alike.
inline constexpr uint8_t order[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                    22, 23, 24, 25, 26, 27, 28, fp, lr, sp, arch::pc};

}  // namespace phost::arm64
