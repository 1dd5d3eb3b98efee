#include "frames.hpp"

#include "arch-kit/register_order.hpp"
#include "inference.hpp"
#include "instructions.hpp"
#include "registers.hpp"

namespace phost::s390x {
namespace {

using namespace arch;

// A caller leaves this much above its stack pointer, for the callee to save registers in.
constexpr int32_t save_area = 160;

constexpr uint16_t svc(uint8_t number) { return 0x0a00 | number; }

// Whether the site is at a system call, or is the place that the kernel reports during it.
bool is_at(const phost_code_site& site, uint16_t syscall) {
  return halfword(site, site.position) == syscall ||
         (may_end_trampoline(site) && halfword(site, site.position - 2) == syscall);
}

// _sigregs in <asm/sigcontext.h>: the PSW, then the general, access and floating-point registers.
constexpr uint8_t signal_order[] = {no, pc, PHOST_S390X_GENERAL, no, no, no, no, no, no, no,
                                    no, no, PHOST_S390X_FLOATING};
struct Trampoline {
  uint16_t syscall;
  int32_t registers;  // their distance from the stack pointer
};
constexpr Trampoline trampolines[] = {
    {svc(119), save_area + 16},            // sigreturn: after a sigcontext
    {svc(173), save_area + 8 + 128 + 40},  // rt_sigreturn: in the ucontext that follows a siginfo
};

// The dynamic linker's start has no CFI. It runs straight from the entry point to a jump.
bool is_entry_code(const phost_code_site& site) {
  constexpr uint64_t longest = 256;
  if (site.entry == PHOST_NO_POSITION || site.position - site.entry >= longest) {
    return false;
  }
  bool reached = false;
  for (uint64_t position = site.entry; position - site.entry < longest;) {
    const uint16_t start = halfword(site, position);
    reached = reached || position == site.position;
    // Older linkers give a library the start of its text as an entry, which is a plain function.
    if (may_return(start)) {
      return false;
    }
    if (start == 0 || is_jump(start)) {
      break;
    }
    position += length_of(start);
  }
  return reached;
}

void recognize(const phost_code_site* site, phost_frame_rule* rule) {
  for (const Trampoline& trampoline : trampolines) {
    if (is_at(*site, trampoline.syscall)) {
      describe_signal_frame(r15, trampoline.registers, signal_order, 8, *rule);
      return;
    }
  }
  if ((site->flags & PHOST_SITE_VDSO) != 0 && is_at(*site, svc(7))) {
    // The kernel sends a thread here for restart_syscall, and keeps to itself where the thread was.
    // The CFI takes this for a called function, which would skip a frame or invent one.
    rule->kind = PHOST_RULE_CALLED;
    rule->cfa_register = PHOST_NO_REGISTER;
  } else if ((site->flags & PHOST_SITE_EH_FRAME) == 0 && is_entry_code(*site)) {
    rule->kind = PHOST_RULE_OUTERMOST;
  }
}

int32_t follows_call(const phost_code_site* site) {
  for (const unsigned length : {6, 2, 4}) {
    const uint16_t start = halfword(*site, site->position - length);
    if (length_of(start) == length && is_call(start)) {
      return 1;
    }
  }
  return 0;
}

}  // namespace

constinit const phost_frame_model frames = {
    .size = sizeof(phost_frame_model),
    .return_column = r14,
    .link_register = 1,
    .cfa_bias = save_area,
    // r6 to r13. Only a leaf keeps anything that matters in a floating-point register.
    .callee_saved = (1 << r14) - (1 << r6),
    .address_mask = UINT64_MAX,
    .frame_pointer = PHOST_NO_REGISTER,
    .recognize = recognize,
    .infer = infer,
    .follows_call = follows_call,
    // The kernel saves the floating-point registers for a sample only if it was itself running.
    .stale_in_user_samples = uint64_t{0xffff} << f0,
};

}  // namespace phost::s390x
