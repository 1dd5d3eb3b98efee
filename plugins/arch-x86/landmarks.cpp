#include "landmarks.hpp"

#include <algorithm>
#include <span>

#include "flow.hpp"
#include "go_runtime.hpp"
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

// makecontext plants a return to code that finds the word above the arguments, and then resumes
// the context that it links to or exits.
bool is_context_start(const Code& code) {
  return follows<32>(code,
                     code.mode().word == 8 ? "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff"sv
                                           : "\x8d\x24\x9c\x83\x3c\x24\0"sv,
                     12);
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
      (!described && (is_entry_code(code) || is_thread_start(code)))) {
    rule.kind = PHOST_RULE_OUTERMOST;
  } else if (!described) {
    recognize_go_runtime(code, rule);
  }
}

}  // namespace phost::x86
