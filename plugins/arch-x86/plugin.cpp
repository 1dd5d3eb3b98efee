#include <elf.h>
#include <linux/audit.h>
#include <phost/draft/arch_plugin.h>
#include <phost/draft/probe_abi.h>
#include <phost/plugin.h>

#include <iterator>

#include "arch-kit/kernel_check.hpp"
#include "code.hpp"
#include "frames.hpp"
#include "generated/uapi.hpp"
#include "plt_stubs.hpp"
#include "registers.hpp"

namespace phost::x86 {
namespace {

constexpr const char* unwinders[] = {"dwarf", "fp", "lbr", nullptr};
constexpr const char* machines_32[] = {"i386", "i486", "i586", "i686", nullptr};
constexpr const char* machines_64[] = {"x86_64", nullptr};

constexpr phost_abi abi_32 = {
    .size = sizeof(phost_abi),
    .audit_arch = AUDIT_ARCH_I386,
    .name = "i386",
    .machines = machines_32,
    .elf_machine = EM_386,
    .word_size = 4,
    .stack_pointer = dwarf32::esp,
    .uapi = &uapi_i386,
    .pt_regs = &pt_regs_32,
    .frames = &frames_32,
    .unwinders = unwinders,
    .perf_register_mask = perf_mask_32,
    .read_registers = read_registers_32,
    .read_plt_stub = read_plt_stub_32,
};

constexpr phost_abi abi_64 = {
    .size = sizeof(phost_abi),
    .audit_arch = AUDIT_ARCH_X86_64,
    .name = "x86_64",
    .machines = machines_64,
    .compat = &abi_32,
    .elf_machine = EM_X86_64,
    .word_size = 8,
    .stack_pointer = dwarf64::rsp,
    .uapi = &uapi_x86_64,
    .pt_regs = &pt_regs_64,
    .frames = &frames_64,
    .unwinders = unwinders,
    .perf_register_mask = perf_mask_64,
    .read_registers = read_registers_64,
    .read_plt_stub = read_plt_stub_64,
};

constexpr const phost_abi* abis[] = {&abi_64, &abi_32};
constexpr phost_arch arch = {.size = sizeof(phost_arch), .abi_count = 2, .abis = abis};

constexpr const char* probe_registers_64[] = {
    "ax rax eax al",      "dx rdx edx dl",      "cx rcx ecx cl",      "bx rbx ebx bl",
    "si rsi esi sil",     "di rdi edi dil",     "bp rbp ebp bpl",     "sp rsp esp spl",
    "r8 r8d r8w r8b",     "r9 r9d r9w r9b",     "r10 r10d r10w r10b", "r11 r11d r11w r11b",
    "r12 r12d r12w r12b", "r13 r13d r13w r13b", "r14 r14d r14w r14b", "r15 r15d r15w r15b"};
template <uint8_t word>
uint32_t instruction_length(const uint8_t* bytes, uint64_t count) {
  return static_cast<uint32_t>(decode({bytes, count}, 0, {.word = word}).next);
}
constexpr phost_probe_abi probe_abi_64 = {sizeof(phost_probe_abi), std::size(probe_registers_64),
                                          probe_registers_64, "rip", instruction_length<8>};
constexpr const char* probe_registers_32[] = {"ax eax al", "cx ecx cl", "dx edx dl", "bx ebx bl",
                                              "sp esp",    "bp ebp",    "si esi",    "di edi"};
constexpr phost_probe_abi probe_abi_32 = {sizeof(phost_probe_abi), std::size(probe_registers_32),
                                          probe_registers_32, nullptr, instruction_length<4>};

constexpr phost_interface provides[] = {{PHOST_ARCH_ID, "x86", &arch},
                                        {PHOST_SELF_TEST_ID, "x86-64 registers and syscall numbers",
                                         &self_test<phost::arch::check_abi<abi_64>>},
                                        {PHOST_PROBE_ABI_ID, abi_64.name, &probe_abi_64},
                                        {PHOST_PROBE_ABI_ID, abi_32.name, &probe_abi_32},
                                        {}};

}  // namespace
}  // namespace phost::x86

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "arch-x86",
    .version = PHOST_VERSION,
    .summary = "registers, syscalls and type layouts of x86-64 and i386",
    .provides = phost::x86::provides,
};
