#include "registers.hpp"

#include "arch-kit/register_order.hpp"

namespace phost::x86 {
namespace {

using namespace arch;
using namespace dwarf64;
using namespace dwarf32;

// <asm/perf_regs.h>
constexpr uint8_t perf_order_64[] = {rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, pc,  no,  no,  no,
                                     no,  no,  no,  no,  r8,  r9,  r10, r11, r12, r13, r14, r15};
constexpr uint8_t perf_order_32[] = {eax, ebx, ecx, edx, esi, edi, ebp, esp, pc};

// struct pt_regs in <asm/ptrace.h>, which is also how the 64-bit NT_PRSTATUS begins.
constexpr uint8_t kernel_order_64[] = {r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8,
                                       rax, rcx, rdx, rsi, rdi, no,  pc,  no,  no, rsp};
constexpr uint8_t kernel_order_32[] = {no,  no,  no,  no,  ebp, ebx, no, no, no, no,
                                       eax, ecx, edx, esi, edi, no,  pc, no, no, esp};
constexpr uint8_t prstatus_order_32[] = {ebx, ecx, edx, esi, edi, ebp, eax, no,
                                         no,  no,  no,  no,  pc,  no,  no,  esp};

constexpr uint32_t offset_of(uint8_t number) {
  uint32_t slot = 0;
  while (kernel_order_64[slot] != number) {
    ++slot;
  }
  return slot * 8;
}

constexpr uint32_t pt_regs_size = 21 * 8;
constexpr uint32_t orig_rax_offset = 15 * 8;
constexpr uint32_t ts_compat = 2;

}  // namespace

const phost_pt_regs_layout pt_regs_64 = {
    .size = sizeof(phost_pt_regs_layout),
    .byte_size = pt_regs_size,
    .stack_pointer = offset_of(rsp),
    .arguments = {offset_of(rdi), offset_of(rsi), offset_of(rdx), offset_of(r10), offset_of(r8),
                  offset_of(r9)},
    .refused_number = orig_rax_offset,
    .goroutine = offset_of(r14),
    .goroutine_number = r14,
    .frame_pointer = offset_of(rbp),
    .goroutine_slot = -8,
    .thread_pointer = pt_regs_size};  // fs_base

const phost_pt_regs_layout pt_regs_32 = {
    .size = sizeof(phost_pt_regs_layout),
    .byte_size = pt_regs_size,
    .stack_pointer = offset_of(rsp),
    .arguments = {offset_of(rbx), offset_of(rcx), offset_of(rdx), offset_of(rsi), offset_of(rdi),
                  offset_of(rbp)},
    .status_mask = ts_compat};

int32_t read_registers_64(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out) {
  const Reader slots(as_span(bytes));
  return form == PHOST_REGISTERS_PERF
             ? read_slots(slots, perf_order_64, mask, UINT64_MAX, *out)
             : read_slots(slots, kernel_order_64, every_slot, UINT64_MAX, *out);
}

int32_t read_registers_32(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out) {
  const Reader slots(as_span(bytes),
                     {.word_size = uint8_t(form == PHOST_REGISTERS_PRSTATUS ? 4 : 8)});
  switch (form) {
    case PHOST_REGISTERS_PERF:
      return read_slots(slots, perf_order_32, mask, UINT32_MAX, *out);
    case PHOST_REGISTERS_PT_REGS:
      return read_slots(slots, kernel_order_32, every_slot, UINT32_MAX, *out);
    default:
      return read_slots(slots, prstatus_order_32, every_slot, UINT32_MAX, *out);
  }
}

}  // namespace phost::x86
