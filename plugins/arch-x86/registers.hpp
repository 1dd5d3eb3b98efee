// Where x86 kernels keep registers.
#pragma once

#include <phost/draft/arch_plugin.h>

namespace phost::x86 {

// DWARF numbers, from the two psABI documents.
namespace dwarf64 {
enum : uint8_t { rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15 };
}
namespace dwarf32 {
enum : uint8_t { eax, ecx, edx, ebx, esp, ebp, esi, edi };
}

// All of <asm/perf_regs.h> but the flags and the segment registers.
constexpr uint64_t perf_mask_64 = 0xff01ff;
constexpr uint64_t perf_mask_32 = 0x1ff;

extern const phost_pt_regs_layout pt_regs_64;
extern const phost_pt_regs_layout pt_regs_32;  // of a 32-bit call into a 64-bit kernel

int32_t read_registers_64(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out);
int32_t read_registers_32(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out);

}  // namespace phost::x86
