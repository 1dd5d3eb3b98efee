#include "go_runtime.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "flow.hpp"
#include "inference.hpp"

namespace phost::x86 {
namespace {

using namespace std::string_view_literals;

// runtime.rt0_go keeps argc and argv, and aligns the stack without noting where it was. With cgo
// it is reached from `main`, and not from the entry point.
bool is_go_start(const Code& code) {
  return follows<512>(code, "\x48\x89\xf8\x48\x89\xf3\x48\x83\xec?\x48\x83\xe4\xf0", 150);
}

// Each goroutine starts with a return to one byte into runtime.goexit: nop, call, nop. That call
// ends the goroutine.
bool is_goroutine_start(const Code& code) {
  constexpr std::string_view goexit = "\xcc\x90\xe8????\x90\xcc";
  return code.has(code.site().position - 2, goexit) || code.has(code.site().position - 7, goexit);
}

constexpr uint64_t farthest_switch = 56;

// Whether these could be the opcode and the operands of a `mov` to the stack pointer.
bool may_set_stack_pointer(uint8_t opcode, uint8_t operands) {
  return (opcode == 0x8b && (operands & 0x38) == 0x20) ||
         (opcode == 0x89 && (operands & 0xc7) == 0xc4);
}

// Whether the site is just after loading the stack pointer from some structure, as Go's
// runtime does to get onto a thread's system stack. Its CFI is silent about that, and about the
// stack's alignment for C. Compilers align first and subtract later.
bool has_switched_stacks(const Code& code) {
  constexpr unsigned budget = 14;
  constexpr std::string_view alignment = "\x48\x83\xec?\x48\x83\xe4\xf0";
  const Mode& mode = code.mode();
  const uint64_t site = code.site().position;
  const uint64_t length = std::min(site, farthest_switch);
  const auto bytes = code.bytes<farthest_switch>(site - length);
  const auto before = std::span(bytes).first(length);
  if (!code.is_return() && follows<44>(code, alignment, budget)) {
    return true;
  }
  for (size_t at = 0; code.is_return() && at < before.size(); ++at) {
    if (matches(before.subspan(at), alignment) &&
        code.preceding_call().destination == PHOST_NO_POSITION) {
      return true;
    }
  }
  if (std::ranges::adjacent_find(before, may_set_stack_pointer) == before.end()) {
    return false;
  }
  for (uint64_t distance = 4; distance <= farthest_switch; ++distance) {
    const Instruction first = code.decode(site - distance);
    if (first.kind != Instruction::load || first.source == mode.sp || first.source == mode.fp) {
      continue;
    }
    bool loaded = false;
    bool arrived = false;
    walk(code, site - distance, budget,
         [&](uint64_t at, const Instruction& step, const State& state) {
           const Value& sp = state.registers[mode.sp];
           loaded = loaded || (sp.kind == Value::word && sp.base == first.source);
           arrived =
               code.is_return() ? step.next == site : at == site && step.kind != Instruction::ret;
           return arrived || step.kind == Instruction::call;
         });
    if (loaded && arrived) {
      return true;
    }
  }
  return false;
}

// C calls back into Go through crosscall2, whose CFI restores none of C's registers.
bool is_call_from_c(const Code& code) {
  return code.is_return() &&
         code.has(code.site().position - 19,
                  "\x48\x89\x3c\x24\x48\x89\x74\x24\x08\x48\x89\x4c\x24\x10\xe8");
}

// Next, runtime.cgocallback opens a frame of the same size as its own on the goroutine's stack.
bool has_resumed_goroutine(const Code& code) {
  return code.is_return() && follows<48>(code, "\x48\x29\xe0\x48\x29\xc7\x48\x89\xfc", 10);
}

// Go preempts by having a signal's handler make up a call of runtime.asyncPreempt, which returns to
// an instruction that follows no call. The handler's return leads here.
bool is_preemption(const Code& code) {
  return !code.is_return() && code.has(code.site().position, "\x55\x48\x89\xe5\x9c\x48?\xec");
}

// Go's scheduler starts at runtime.mcall or runtime.morestack, whose calls never return. What
// follows them is a jump or a call that reports a fault.
bool has_left_goroutine(const Code& code) {
  return std::ranges::any_of(
      std::array{"\x58\xe9"sv, "\x90\x58\xe9"sv, "\xe8????\xc3"sv},
      [&](std::string_view rest) { return code.has(code.site().position, rest); });
}

}  // namespace

void recognize_go_runtime(const Code& code, phost_frame_rule& rule) {
  if (is_goroutine_start(code) || is_go_start(code)) {
    rule.kind = PHOST_RULE_OUTERMOST;
  } else if (has_switched_stacks(code)) {
    rule.kind =
        code.is_return() && has_left_goroutine(code) ? PHOST_RULE_OUTERMOST : PHOST_RULE_SWITCHED;
  } else if (has_resumed_goroutine(code)) {
    rule.kind = PHOST_RULE_SWITCHED;
  } else if (is_call_from_c(code)) {
    infer(code, rule);
  } else if (is_preemption(code)) {
    rule.kind = PHOST_RULE_SIGNAL;
    rule.cfa_register = code.mode().sp;
    rule.cfa_offset = 8;
    rule.pc = -8;
    rule.kept = code.mode().callee_saved;
  }
}

}  // namespace phost::x86
