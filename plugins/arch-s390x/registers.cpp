#include "registers.hpp"

#include "arch-kit/register_order.hpp"

namespace phost::s390x {
namespace {

using namespace arch;

// The program status word (PSW) is a word of flags and then the program counter.
constexpr uint8_t perf_order[] = {PHOST_S390X_GENERAL, PHOST_S390X_FLOATING, no, pc};
constexpr uint8_t prstatus_order[] = {no, pc, PHOST_S390X_GENERAL};
constexpr uint8_t kernel_order[] = {no, no, pc, PHOST_S390X_GENERAL};

constexpr uint32_t offset_of(uint8_t general) { return (3 + general) * 8; }

// The kernel has put the syscall's number in r2 by the time that it tells a tracer of the call.
constexpr uint32_t orig_gpr2_offset = sizeof kernel_order * 8;

}  // namespace

const phost_pt_regs_layout pt_regs = {.size = sizeof(phost_pt_regs_layout),
                                      .byte_size = orig_gpr2_offset + 8,
                                      .stack_pointer = offset_of(r15),
                                      .arguments = {orig_gpr2_offset, offset_of(r3), offset_of(r4),
                                                    offset_of(r5), offset_of(r6), offset_of(r7)},
                                      .goroutine = offset_of(r13),
                                      .goroutine_number = r13};

int32_t read_registers(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out) {
  if (form == PHOST_REGISTERS_PERF) {
    return read_slots(Reader(as_span(bytes)), perf_order, mask, UINT64_MAX, *out);
  }
  return read_slots(Reader(as_span(bytes), {.big_endian = true}),
                    form == PHOST_REGISTERS_PT_REGS ? Order(kernel_order) : prstatus_order,
                    every_slot, UINT64_MAX, *out);
}

}  // namespace phost::s390x
