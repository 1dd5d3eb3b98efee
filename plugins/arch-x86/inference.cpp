#include "inference.hpp"

#include <algorithm>

#include "flow.hpp"

namespace phost::x86 {
namespace {

constexpr unsigned forward_budget = 2000;
constexpr unsigned prologue_budget = 1000;
// Far more instructions get sampled than return addresses, so less is spent on each.
constexpr uint64_t farthest_prologue_of_return = 8192;
constexpr uint64_t farthest_prologue = 512;
constexpr unsigned most_prologues = 200;
constexpr int64_t largest_frame = 1 << 30;
constexpr int64_t stack_alignment = 16;

// Starts a rule for a frame whose return address is in the word below the CFA.
bool begin(const Mode& mode, uint8_t base, int64_t offset, phost_frame_rule& rule) {
  if (base >= register_count || offset < 0 || offset > largest_frame) {
    return false;
  }
  rule.kind = PHOST_RULE_CALLED;
  rule.cfa_register = base;
  rule.cfa_offset = static_cast<int32_t>(offset);
  rule.pc = -mode.word;
  return true;
}

void save(uint8_t number, int64_t offset, phost_frame_rule& rule) {
  if (offset < 0 && offset > -largest_frame) {
    rule.saved |= uint64_t{1} << number;
    rule.offsets[number] = static_cast<int32_t>(offset);
  }
}

// `state` is that of a path from the site, and `top` is where it finds its return address.
bool rule_from_return(const Mode& mode, const State& state, const Value& top,
                      phost_frame_rule& rule) {
  // GCC builds a realigned frame's record around a copy of the return address, and keeps the
  // caller's stack pointer below it.
  if (top.kind == Value::word && top.base == mode.fp && top.addend == -mode.word) {
    begin(mode, mode.fp, 2 * mode.word, rule);
    save(mode.fp, -rule.cfa_offset, rule);
    save(mode.sp, top.offset - rule.cfa_offset, rule);
    return true;
  }
  const Value pc = state.load(top);
  const bool popped =
      pc.kind == Value::sum && pc.offset == 0 && pc.base < register_count;  // as vfork does
  if (top.kind != Value::sum || (pc != Value{Value::word, top.base, top.offset} && !popped) ||
      !begin(mode, top.base, top.offset + mode.word, rule)) {
    return false;
  }
  if (popped) {
    rule.pc_in_register = 1;
    rule.pc = pc.base;
  }
  for (size_t number = 0; number < state.registers.size(); ++number) {
    const Value& value = state.registers[number];
    if ((mode.callee_saved >> number & 1) == 0) {
      continue;
    }
    if (value == Value{Value::sum, static_cast<uint8_t>(number)}) {
      rule.kept |= uint64_t{1} << number;
    } else if (value.kind == Value::word && value.base == top.base && value.addend == 0) {
      save(number, value.offset - rule.cfa_offset, rule);
    }
  }
  return true;
}

// The first entry of a PLT pushes a word of the GOT and jumps through the next. The resolver takes
// two words off the stack.
bool enters_resolver(const Code& code, uint64_t jump) {
  const Instruction before = code.decode(jump - 6);
  return before.kind == Instruction::push && before.through_table && before.next == jump;
}

// A function that makes calls nearly always has a frame. If a path takes none down after a call,
// that call did not return, and the path has run on into another function.
bool has_overrun(const Code& code, uint64_t position, const State& state) {
  const uint8_t sp = code.mode().sp;
  const auto is_last = [&](const State::Call& call) {
    return call.sp == state.registers[sp] && position != call.instruction.next &&
           !surely_returns(code, call.instruction.destination);
  };
  return (code.is_return() && is_last({code.preceding_call(), {Value::sum, sp}})) ||
         std::ranges::any_of(state.calls, is_last);
}

bool follow_to_return(const Code& code, Order order, phost_frame_rule& rule) {
  const Mode& mode = code.mode();
  return walk(
      code, code.site().position, forward_budget,
      [&](uint64_t position, const Instruction& instruction, const State& state) {
        const bool tail_call = instruction.kind == Instruction::jump && instruction.through_table;
        if ((instruction.kind != Instruction::ret && !tail_call) ||
            has_overrun(code, position, state)) {
          return false;
        }
        const int popped = tail_call && enters_resolver(code, position) ? 2 : 0;
        return rule_from_return(mode, state, state.registers[mode.sp].plus(popped * mode.word),
                                rule);
      },
      order);
}

// Whether the bytes before a position look like the end of a function, or the padding after one.
bool may_start_function(const Code& code, uint64_t position) {
  const auto before = code.bytes<5>(position - 5);
  if (before[3] == 0x89) {
    return false;  // the last byte names the registers of a move
  }
  constexpr std::string_view ends[] = {"\xc3",     "\xcc",  "\xf4",     "\x0f\x0b",
                                       "\xff\xe0", "\xeb?", "\xe9????", "\xe8????"};
  return (position % 16 == 0 && (before[4] == 0x90 || before[4] == 0)) ||
         std::ranges::any_of(ends, [&](std::string_view end) {
           return matches(std::span(before).last(end.size()), end);
         });
}

// `state` is that of a path from the function's first instruction to the site.
void rule_from_prologue(const Code& code, const State& state, phost_frame_rule& rule) {
  const Mode& mode = code.mode();
  const Value& fp = state.registers[mode.fp];
  const bool has_record =
      fp.kind == Value::sum && fp.base == mode.sp && state.load(fp) == Value{Value::sum, mode.fp};
  const uint8_t base = has_record ? mode.fp : mode.sp;
  const Value& value = state.registers[base];
  const int64_t height = mode.word - value.offset;
  if (value.kind != Value::sum || value.base != mode.sp || height < mode.word ||
      (!has_record && code.is_return() && height % stack_alignment != 0) ||
      !begin(mode, base, height, rule)) {
    return;
  }
  for (const State::Store& store : state.stores) {
    const Value& saved = store.value;
    if (store.address.base == mode.sp && saved.kind == Value::sum && saved.offset == 0 &&
        saved.base < register_count && (mode.callee_saved >> saved.base & 1) != 0) {
      save(saved.base, store.address.offset - mode.word, rule);
    }
  }
  rule.kept = mode.callee_saved & ~rule.saved;
}

// The middle of a function looks like the start of one with no frame, so that is the last resort.
void look_back_for_prologue(const Code& code, phost_frame_rule& rule) {
  const uint64_t site = code.site().position;
  const phost_frame_rule blank = rule;
  const uint64_t farthest =
      std::min(site, code.is_return() ? farthest_prologue_of_return : farthest_prologue);
  for (uint64_t distance = 0, tried = 0; distance <= farthest && tried < most_prologues;
       ++distance) {
    if (!may_start_function(code, site - distance)) {
      continue;
    }
    ++tried;
    phost_frame_rule found = blank;
    reach(code, site - distance, prologue_budget,
          [&](const State& state) { rule_from_prologue(code, state, found); });
    if (found.kind != PHOST_RULE_UNKNOWN) {
      rule = found;
      if (found.cfa_offset > code.mode().word) {
        return;
      }
    }
  }
}

// A 64-bit phost has no copy of the 32-bit vdso. The kernel reports each syscall made through it
// at one place, where __kernel_vsyscall has pushed ecx, edx and ebp.
void assume_vsyscall(const Mode& mode, phost_frame_rule& rule) {
  begin(mode, mode.sp, 4 * mode.word, rule);
  save(mode.fp, -rule.cfa_offset, rule);
  rule.kept = mode.callee_saved & ~rule.saved;
}

}  // namespace

void infer(const Code& code, phost_frame_rule& rule) {
  if (code.has(code.site().position, "?")) {
    // The second order gets past the unrolled loops of a long numerical kernel.
    if (!follow_to_return(code, Order::straight_on, rule) &&
        !follow_to_return(code, Order::farthest, rule)) {
      look_back_for_prologue(code, rule);
    }
  } else if (code.mode().word == 4 && code.site().flags == PHOST_SITE_VDSO) {
    assume_vsyscall(code.mode(), rule);
  }
}

}  // namespace phost::x86
