// Where s390x kernels keep registers.
#pragma once

#include <phost/draft/arch_plugin.h>

namespace phost::s390x {

// DWARF numbers, from the ELF ABI supplement, which lists the even floating-point registers first.
enum : uint8_t { r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15 };
enum : uint8_t { f0 = 16, f2, f4, f6, f1, f3, f5, f7, f8, f10, f12, f14, f9, f11, f13, f15 };

#define PHOST_S390X_GENERAL r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15
#define PHOST_S390X_FLOATING f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15

// All of <asm/perf_regs.h>. GCC's leaf functions save general registers in floating-point ones.
constexpr uint64_t perf_mask = (uint64_t{1} << 34) - 1;

extern const phost_pt_regs_layout pt_regs;

int32_t read_registers(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out);

}  // namespace phost::s390x
