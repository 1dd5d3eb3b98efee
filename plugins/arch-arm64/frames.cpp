#include "frames.hpp"

#include "arch-kit/code_site.hpp"
#include "instructions.hpp"
#include "registers.hpp"

namespace phost::arm64 {
namespace {

using namespace arch;

// 0, which is no instruction, if it cannot be read.
uint32_t word_at(const phost_code_site& site, uint64_t position) {
  return number_at(site, position, 4, false).value_or(0);
}

void describe_signal(phost_frame_rule& rule) {
  // A siginfo, the start of a ucontext, and the fault address that opens its sigcontext.
  constexpr int32_t registers = 128 + 176 + 8;
  describe_signal_frame(sp, registers, order, 8, rule);
}

void recognize(const phost_code_site* site, phost_frame_rule* rule) {
  // A handler returns to the trampoline's start, and the kernel reports its syscall at its end.
  const uint64_t farthest = may_end_trampoline(*site) ? 8 : is_return(*site) ? 0 : 4;
  for (uint64_t back = 0; back <= farthest; back += 4) {
    const uint64_t start = site->position - back;
    if (mov_x8_sigreturn(word_at(*site, start)) && svc(word_at(*site, start + 4))) {
      describe_signal(*rule);
    }
  }
  // makecontext plants a return address where glibc tests for a linked context.
  const uint32_t first = word_at(*site, site->position);
  const uint64_t start = site->position + (nop(first) || bti_c(first) ? 4 : 0);
  if (is_return(*site) && frames.follows_call(site) == 0 && mov_x0_x19(word_at(*site, start)) &&
      cbnz_x0(word_at(*site, start + 4))) {
    rule->kind = PHOST_RULE_OUTERMOST;
  }
}

// How many bytes an instruction shortly before `position` pushed along with the link register.
std::optional<int32_t> pushed_before(const phost_code_site& site, uint64_t position) {
  constexpr uint64_t farthest = 32;
  for (uint64_t back = 4; back <= farthest; back += 4) {
    const uint32_t word = word_at(site, position - back);
    if (push_with_lr(word)) {
      return -8 * signed_field(word, 15, 7);
    }
    if (any_register_branch(word) || b(word)) {
      break;
    }
  }
  return std::nullopt;
}

// The size of the frame, if the function has no frame record at the site. That holds in a leaf, in
// a PLT stub, before a prologue has set the frame pointer, and after an epilogue.
std::optional<int32_t> size_without_record(const phost_code_site& site) {
  constexpr unsigned budget = 128;
  uint64_t position = site.position;
  for (unsigned step = 0; step < budget; ++step) {
    const uint32_t word = word_at(site, position);
    if (ret(word) || sign_lr(word) || push_with_lr(word)) {
      return 0;
    }
    if (br_x16_or_x17(word)) {  // only the PLT's first entry pushes
      return pushed_before(site, site.position).value_or(0);
    }
    if (mov_fp_sp(word)) {
      return pushed_before(site, site.position);
    }
    const bool changes_frame = add_or_sub_to_sp(word) || access_by_sp(word) ||
                               (field(word, 0, 5) == lr && !any_branch_or_system(word));
    if (word == 0 || changes_frame || bl(word) || any_register_branch(word)) {
      break;
    }
    position += b(word) ? 4 * signed_field(word, 0, 26) : 4;
  }
  return std::nullopt;
}

// The PLT and the vdso have no CFI. Where this finds no rule, the frame record is the way out.
void infer(const phost_code_site* site, phost_frame_rule* rule) {
  if (!is_return(*site)) {
    if (const std::optional<int32_t> size = size_without_record(*site)) {
      describe_leaf(frames, sp, *size, *rule);
    }
  } else if ((site->flags & PHOST_SITE_VDSO) != 0 && word_at(*site, site->position) == 0) {
    // A recording lacks the vdso. Little but a signal handler returns there.
    describe_signal(*rule);
  }
}

int32_t follows_call(const phost_code_site* site) {
  const uint32_t word = word_at(*site, site->position - 4);
  return site->position % 4 == 0 && (bl(word) || blr(word)) ? 1 : 0;
}

}  // namespace

constinit const phost_frame_model frames = {
    .size = sizeof(phost_frame_model),
    .return_column = lr,
    .link_register = 1,
    .callee_saved = (1 << lr) - (1 << x19),
    // Pointer authentication signs a return address in the bits above the address space.
    .address_mask = (uint64_t{1} << 48) - 1,
    .frame_pointer = fp,
    .record_link = 0,
    .record_return = 8,
    .recognize = recognize,
    .infer = infer,
    .follows_call = follows_call,
};

}  // namespace phost::arm64
