#include <elf.h>
#include <linux/audit.h>
#include <phost/draft/arch_plugin.h>
#include <phost/draft/probe_abi.h>
#include <phost/plugin.h>

#include <iterator>
#include <phost/cxx/reader.hpp>

#include "arch-kit/kernel_check.hpp"
#include "frames.hpp"
#include "generated/uapi.hpp"
#include "instructions.hpp"
#include "registers.hpp"

namespace phost::s390x {
namespace {

// A stub is `larl %r1, SLOT` and a load through r1. It has 32 bytes, or 16 if mold wrote it, and
// the second half of a long one is no stub.
uint32_t read_plt_stub(phost_bytes bytes, uint64_t address, uint64_t /*got*/, uint64_t* slot) {
  Reader code(as_span(bytes), {.big_endian = true});
  const bool finds_slot = code.u16() == 0xc010;
  const int64_t halfwords = static_cast<int32_t>(code.u32());
  *slot = finds_slot && code.u16() == 0xe310 ? address + 2 * halfwords : 0;
  return *slot != 0 && code.at(14).u16() == 0x0d10 ? 32 : 16;
}

constexpr const char* unwinders[] = {"dwarf", nullptr};
constexpr const char* machines[] = {"s390x", nullptr};

constexpr phost_abi abi = {
    .size = sizeof(phost_abi),
    .audit_arch = AUDIT_ARCH_S390X,
    .name = "s390x",
    .machines = machines,
    .elf_machine = EM_S390,
    .word_size = 8,
    .big_endian = 1,
    .stack_pointer = r15,
    .uapi = &uapi_s390x,
    .pt_regs = &pt_regs,
    .frames = &frames,
    .unwinders = unwinders,
    .perf_register_mask = perf_mask,
    .read_registers = read_registers,
    .read_plt_stub = read_plt_stub,
};

constexpr const phost_abi* abis[] = {&abi};
constexpr phost_arch table = {.size = sizeof(phost_arch), .abi_count = 1, .abis = abis};

constexpr const char* probe_registers[] = {"r0", "r1", "r2",  "r3",  "r4",  "r5",  "r6",  "r7",
                                           "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"};

uint32_t instruction_length(const uint8_t* bytes, uint64_t count) {
  return length_of(Reader({bytes, count}, {.big_endian = true}).u16());
}

constexpr phost_probe_abi probe_abi = {sizeof(phost_probe_abi), std::size(probe_registers),
                                       probe_registers, nullptr, instruction_length};

constexpr phost_interface provides[] = {{PHOST_ARCH_ID, "s390x", &table},
                                        {PHOST_SELF_TEST_ID, "s390x registers and syscall numbers",
                                         &self_test<phost::arch::check_abi<abi>>},
                                        {PHOST_PROBE_ABI_ID, abi.name, &probe_abi},
                                        {}};

}  // namespace
}  // namespace phost::s390x

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "arch-s390x",
    .version = PHOST_VERSION,
    .summary = "registers, syscalls and type layouts of s390x",
    .provides = phost::s390x::provides,
};
