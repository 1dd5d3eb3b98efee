#include "landmarks.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "flow.hpp"
#include "inference.hpp"
#include "registers.hpp"

namespace phost::x86 {
namespace {

using namespace std::string_view_literals;
using namespace dwarf64;
using namespace dwarf32;

constexpr uint8_t pc = 0xfe;
constexpr uint8_t no = 0xff;

// struct sigcontext in <asm/sigcontext.h>
constexpr uint8_t context_64[] = {r8,  r9,  r10, r11, r12, r13, r14, r15, rdi,
                                  rsi, rbp, rbx, rdx, rax, rcx, rsp, pc};
constexpr uint8_t context_32[] = {no,  no,  no,  no,  edi, esi, ebp, esp,
                                  ebx, edx, ecx, eax, no,  no,  pc};

// Each loads the number of sigreturn or rt_sigreturn, and ends with a two-byte system call.
struct Trampoline {
  uint8_t word;
  std::string_view code;
  int32_t context;  // the sigcontext's distance from the stack pointer, once past any pop
};
constexpr Trampoline trampolines[] = {{8, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, 40},
                                      {8, "\xb8\x0f\0\0\0\x0f\x05"sv, 40},
                                      {4, "\xb8\xad\0\0\0\xcd\x80"sv, 160},
                                      {4, "\x58\xb8\x77\0\0\0\xcd\x80"sv, 4},
                                      {4, "\xb8\x77\0\0\0\xcd\x80"sv, 0}};

bool is_in(const Code& code, const Trampoline& trampoline) {
  const uint64_t position = code.site().position;
  const uint64_t end = trampoline.code.size();
  const bool pops = trampoline.code[0] == '\x58';
  return code.has(position, trampoline.code) || (!code.is_return() && !pops &&
                                                 (code.has(position - end, trampoline.code) ||
                                                  code.has(position - end + 2, trampoline.code)));
}

void describe_signal_frame(const Mode& mode, int32_t context, phost_frame_rule& rule) {
  rule.kind = PHOST_RULE_SIGNAL;
  rule.cfa_register = mode.sp;
  int32_t offset = context;
  for (const uint8_t number : mode.word == 8 ? std::span<const uint8_t>(context_64) : context_32) {
    if (number == pc) {
      rule.pc = offset;
    } else if (number != no) {
      rule.saved |= uint64_t{1} << number;
      rule.offsets[number] = offset;
    }
    offset += mode.word;
  }
}

// Whether control gets to the site from these instructions, at most `farthest` bytes before it.
template <uint64_t farthest>
bool follows(const Code& code, std::string_view start, unsigned budget) {
  const uint64_t site = code.site().position;
  const uint64_t length = std::min(site, farthest);
  const auto around = code.bytes<farthest + 32>(site - length);
  for (uint64_t distance = 0; distance <= length; ++distance) {
    const auto rest = std::span(around).subspan(length - distance);
    if (rest[0] == static_cast<uint8_t>(start[0]) && matches(rest, start)) {
      return distance == 0 || reach(code, site - distance, budget, [](const State&) {});
    }
  }
  return false;
}

// makecontext plants a return to code that finds the word above the arguments, and then resumes
// the context that it links to or exits.
bool is_context_start(const Code& code) {
  return follows<32>(code,
                     code.mode().word == 8 ? "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff"sv
                                           : "\x8d\x24\x9c\x83\x3c\x24\0"sv,
                     12);
}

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

// Whether control gets from the object's entry point to the site without entering a call.
bool is_entry_code(const Code& code) {
  constexpr unsigned budget = 400;
  // Even Go's, which gets there by two jumps.
  constexpr uint64_t farthest = 64 << 10;
  const uint64_t entry = code.site().entry;
  // Older linkers give a library the start of its text as an entry, which is a plain function.
  return entry != PHOST_NO_POSITION && code.site().position - entry + farthest < 2 * farthest &&
         reach(code, entry, budget, [](const State&) {}) && !surely_returns(code, entry);
}

// Whether there are the bytes of a syscall, which could be clone, not far before the site.
bool is_soon_after_syscall(const Code& code) {
  constexpr uint64_t farthest = 160;
  const uint64_t site = code.site().position;
  const uint64_t length = std::min(site, farthest);
  const auto bytes = code.bytes<farthest>(site - length);
  return std::string_view(reinterpret_cast<const char*>(bytes.data()), length)
      .contains(code.mode().word == 8 ? "\x0f\x05" : "\xcd\x80");
}

// Whether a call is through a register, and is followed by exit.
bool runs_thread(const Code& code, const Instruction& call) {
  constexpr unsigned budget = 5;
  const bool wide = code.mode().word == 8;
  if (call.kind != Instruction::call || call.source == Instruction::none) {
    return false;
  }
  bool exits = false;
  return walk(code, call.next, budget, [&](uint64_t, const Instruction& step, auto&) {
    if (step.kind == Instruction::constant && step.target == rax) {
      exits = step.amount == (wide ? 60 : 1);
    }
    return exits && step.kind == Instruction::syscall;
  });
}

// The child's half of a clone wrapper runs the thread, and has no way to return.
bool is_thread_start(const Code& code) {
  constexpr unsigned budget = 40;
  if (!is_soon_after_syscall(code)) {
    return false;
  }
  bool runs = code.is_return() && runs_thread(code, code.preceding_call());
  if (!runs) {
    walk(code, code.site().position, budget,
         [&](uint64_t, const Instruction& step, const State& state) {
           runs = !state.calls.empty() && runs_thread(code, state.calls.back().instruction);
           return runs || step.kind == Instruction::ret;
         });
  }
  return runs;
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

bool follows_clone(const Code& code) {
  constexpr unsigned budget = 40;
  bool runs = false;
  return is_soon_after_syscall(code) &&
         walk(code, code.site().position, budget,
              [&](uint64_t, const Instruction& step, const State&) {
                runs = runs_thread(code, step);
                return runs || step.kind == Instruction::syscall;
              }) &&
         runs;
}

void recognize(const Code& code, phost_frame_rule& rule) {
  for (const Trampoline& trampoline : trampolines) {
    if (trampoline.word == code.mode().word && is_in(code, trampoline)) {
      describe_signal_frame(code.mode(), trampoline.context, rule);
      return;
    }
  }
  const bool described = (code.site().flags & PHOST_SITE_EH_FRAME) != 0;
  // Some start-up code marks itself as outermost only after its first instruction.
  const bool at_entry = code.site().position == code.site().entry && !code.is_return();
  if (is_context_start(code) || (at_entry && is_entry_code(code)) ||
      (!described && (is_goroutine_start(code) || is_go_start(code) || is_entry_code(code) ||
                      is_thread_start(code)))) {
    rule.kind = PHOST_RULE_OUTERMOST;
  } else if (!described && has_switched_stacks(code)) {
    rule.kind =
        code.is_return() && has_left_goroutine(code) ? PHOST_RULE_OUTERMOST : PHOST_RULE_SWITCHED;
  } else if (!described && has_resumed_goroutine(code)) {
    rule.kind = PHOST_RULE_SWITCHED;
  } else if (!described && is_call_from_c(code)) {
    infer(code, rule);
  } else if (!described && is_preemption(code)) {
    rule.kind = PHOST_RULE_SIGNAL;
    rule.cfa_register = rsp;
    rule.cfa_offset = 8;
    rule.pc = -8;
    rule.kept = code.mode().callee_saved;
  }
}

}  // namespace phost::x86
