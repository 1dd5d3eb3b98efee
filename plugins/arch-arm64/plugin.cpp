#include <elf.h>
#include <linux/audit.h>
#include <phost/draft/arch_plugin.h>
#include <phost/draft/probe_abi.h>
#include <phost/plugin.h>

#include <iterator>

#include "arch-kit/kernel_check.hpp"
#include "frames.hpp"
#include "generated/uapi.hpp"
#include "instructions.hpp"
#include "registers.hpp"

namespace phost::arm64 {
namespace {

// After the registers come pstate, the syscall's first argument, and its number.
constexpr uint32_t orig_x0_offset = (sizeof order + 1) * 8;
constexpr phost_pt_regs_layout pt_regs = {.size = sizeof(phost_pt_regs_layout),
                                          .byte_size = orig_x0_offset + 8,
                                          .stack_pointer = sp * 8,
                                          .arguments = {orig_x0_offset, 8, 16, 24, 32, 40},
                                          .refused_number = orig_x0_offset + 8,
                                          .goroutine = 28 * 8,
                                          .goroutine_number = 28};

int32_t read_registers(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out) {
  return arch::read_slots(Reader(as_span(bytes)), order,
                          form == PHOST_REGISTERS_PERF ? mask : arch::every_slot, UINT64_MAX, *out);
}

// A stub is `adrp x16, PAGE`, `ldr x17, [x16, OFFSET]` and two or three more instructions that end
// in a branch, perhaps behind a landing pad.
uint32_t read_plt_stub(phost_bytes bytes, uint64_t address, uint64_t /*got*/, uint64_t* slot) {
  constexpr size_t longest = 32;
  Reader code(as_span(bytes), {.big_endian = false});
  code.skip(bti_c(code.at(0).u32()) ? 4 : 0);
  const uint64_t page = (address + code.position()) & ~uint64_t{0xfff};
  const uint32_t first = code.u32();
  const uint32_t second = code.u32();
  *slot = 0;
  if (!adrp_x16(first) || !ldr_x17_by_x16(second)) {
    return 4;
  }
  const int64_t pages = signed_field(first, 5, 19) * 4 + field(first, 29, 2);
  *slot = page + pages * 0x1000 + uint64_t{field(second, 10, 12)} * 8;
  while (code.ok() && code.position() < longest && !br_x16_or_x17(code.u32())) {
  }
  return code.position();
}

constexpr const char* unwinders[] = {"dwarf", "fp", nullptr};
constexpr const char* machines[] = {"aarch64", "arm64", nullptr};

constexpr phost_abi abi = {
    .size = sizeof(phost_abi),
    .audit_arch = AUDIT_ARCH_AARCH64,
    .name = "aarch64",
    .machines = machines,
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .stack_pointer = sp,
    .uapi = &uapi_aarch64,
    .pt_regs = &pt_regs,
    .frames = &frames,
    .unwinders = unwinders,
    .perf_register_mask = (uint64_t{1} << sizeof order) - 1,
    .read_registers = read_registers,
    .read_plt_stub = read_plt_stub,
};

constexpr const phost_abi* abis[] = {&abi};
constexpr phost_arch table = {.size = sizeof(phost_arch), .abi_count = 1, .abis = abis};

constexpr const char* probe_registers[] = {
    "x0 w0",   "x1 w1",   "x2 w2",   "x3 w3",   "x4 w4",   "x5 w5",   "x6 w6",   "x7 w7",
    "x8 w8",   "x9 w9",   "x10 w10", "x11 w11", "x12 w12", "x13 w13", "x14 w14", "x15 w15",
    "x16 w16", "x17 w17", "x18 w18", "x19 w19", "x20 w20", "x21 w21", "x22 w22", "x23 w23",
    "x24 w24", "x25 w25", "x26 w26", "x27 w27", "x28 w28", "x29 w29", "x30 w30", "sp"};
constexpr phost_probe_abi probe_abi = {sizeof(phost_probe_abi), std::size(probe_registers),
                                       probe_registers, nullptr,
                                       [](const uint8_t*, uint64_t) { return 4U; }};

constexpr phost_interface provides[] = {{PHOST_ARCH_ID, "arm64", &table},
                                        {PHOST_SELF_TEST_ID, "arm64 registers and syscall numbers",
                                         &self_test<phost::arch::check_abi<abi>>},
                                        {PHOST_PROBE_ABI_ID, abi.name, &probe_abi},
                                        {}};

}  // namespace
}  // namespace phost::arm64

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "arch-arm64",
    .version = PHOST_VERSION,
    .summary = "registers, syscalls and type layouts of arm64",
    .provides = phost::arm64::provides,
};
