#include "inference.hpp"

#include "frames.hpp"
#include "instructions.hpp"
#include "registers.hpp"

namespace phost::s390x {
namespace {

// An instruction in the RSY or RXY format: two registers, and a signed displacement from a third.
struct LongForm {
  LongForm(const phost_code_site& site, uint64_t position) {
    const uint16_t start = halfword(site, position);
    const uint16_t middle = halfword(site, position + 2);
    const uint16_t end = halfword(site, position + 4);
    opcode = (start & 0xff00) | (end & 0xff);
    first = start >> 4 & 0xf;
    second = start & 0xf;
    base = middle >> 12;
    displacement = static_cast<int8_t>(end >> 8) * 0x1000 + (middle & 0xfff);
  }

  uint16_t opcode;
  uint8_t first;
  uint8_t second;
  uint8_t base;
  int32_t displacement;
};
enum : uint16_t { lmg = 0xeb04, stmg = 0xeb24, lay = 0xe371 };

// `lmg %rN, %r15, ...` loads from the caller's save area, where each register has its own word.
void describe_epilogue(const LongForm& load, phost_frame_rule& rule) {
  rule.kind = PHOST_RULE_CALLED;
  rule.cfa_register = load.base;
  rule.cfa_offset = load.displacement - 8 * load.first + frames.cfa_bias;
  rule.pc = 8 * r14 - frames.cfa_bias;
  for (unsigned number = load.first; number < r14; ++number) {
    rule.saved |= uint64_t{1} << number;
    rule.offsets[number] = static_cast<int32_t>(8 * number) - frames.cfa_bias;
  }
  rule.kept = frames.callee_saved & ~rule.saved;
}

// A PLT stub is larl and lg into r1, and then this.
bool ends_stub(const phost_code_site& site, uint64_t position) {
  return halfword(site, position) == 0x07f1 && halfword(site, position - 12) == 0xc010;
}

// Where control goes next, if it does not branch on a condition. Jumps count in halfwords.
uint64_t successor(const phost_code_site& site, uint64_t position, uint16_t start) {
  if (!is_jump(start)) {
    return position + length_of(start);
  }
  const int64_t high = static_cast<int16_t>(halfword(site, position + 2));
  return position + 2 * (start == 0xa7f4 ? high : high * 0x10000 + halfword(site, position + 4));
}

}  // namespace

void infer(const phost_code_site* site, phost_frame_rule* rule) {
  constexpr unsigned budget = 1000;
  bool has_called = arch::is_return(*site);
  uint64_t position = site->position;
  for (unsigned step = 0; step < budget; ++step) {
    const uint16_t start = halfword(*site, position);
    const LongForm form(*site, position);
    if (form.opcode == lmg && form.second == r15 && form.first <= r14) {
      return describe_epilogue(form, *rule);
    }
    const bool lowers_stack =  // lay or aghi
        (form.opcode == lay && form.first == r15 && form.displacement < 0) ||
        (start == 0xa7fb && halfword(*site, position + 2) >= 0x8000);
    // Before a prologue there is no frame. After a call, it is that of the next function.
    const bool in_prologue = lowers_stack || (form.opcode == stmg && form.second == r15);
    if (in_prologue || may_return(start) || ends_stub(*site, position)) {
      if (!has_called) {
        arch::describe_leaf(frames, r15, 0, *rule);
      }
      return;
    }
    const bool raises_stack = start == 0xa7fb || (form.opcode == lay && form.first == r15);
    if (start == 0 || raises_stack || (is_jump(start) && length_of(start) == 2)) {
      return;
    }
    has_called = has_called || is_call(start);
    position = successor(*site, position, start);
  }
}

}  // namespace phost::s390x
