#include "rule.hpp"

#include <dwarf.h>

#include <algorithm>

namespace phost::unwind {
namespace {

bool is_in_missing_register(const Rule::Computed& computed, const Registers& registers) {
  const Expression& value = computed.value;
  return value.size() == 1 && value[0].code == DW_OP_bregx && !registers.has(value[0].number);
}

}  // namespace

const Rule::Slot* Rule::slot_of(unsigned number) const {
  const auto found = std::ranges::find(slots, number, &Slot::number);
  return found != slots.end() ? &*found : nullptr;
}

void Rule::finish() {
  int64_t low = INT32_MAX;
  int64_t high = INT32_MIN;
  for (const Slot& slot : slots) {
    loaded |= bit(slot.number);
    low = std::min<int64_t>(low, slot.offset);
    high = std::max<int64_t>(high, slot.offset);
  }
  plain = (origin == eh_frame || origin == debug_frame) && !outermost && !signal && cfa.empty() &&
          computed.empty() && !slots.empty() && slots[0].number == pc_number &&
          high - low < INT32_MAX;
  if (plain) {
    lowest = static_cast<int32_t>(low);
    extent = static_cast<uint32_t>(high - low + sizeof(uint64_t));
  }
}

Rule rule_from(const phost_frame_rule& given, Rule::Origin origin) {
  if (given.kind == PHOST_RULE_UNKNOWN || given.kind == PHOST_RULE_SWITCHED) {
    return {.origin = given.kind == PHOST_RULE_SWITCHED ? Rule::switched : Rule::nowhere};
  }
  Rule rule{.origin = origin,
            .outermost = given.kind == PHOST_RULE_OUTERMOST,
            .signal = given.kind == PHOST_RULE_SIGNAL,
            .cfa_register = static_cast<uint8_t>(given.cfa_register),
            .cfa_offset = given.cfa_offset,
            .kept = given.kept};
  for (uint8_t number = 0; number < PHOST_MAX_REGISTERS; ++number) {
    if ((given.saved & bit(number)) != 0) {
      rule.slots.push_back({number, given.offsets[number]});
    }
  }
  if (given.pc_in_register != 0) {
    rule.computed.push_back({pc_number, {{DW_OP_bregx, static_cast<uint8_t>(given.pc)}}});
  } else {
    rule.slots.push_back({pc_number, given.pc});
  }
  return rule;
}

Rule record_rule(const phost_frame_model& model) {
  if (model.frame_pointer == PHOST_NO_REGISTER) {
    return {};
  }
  const auto fp = static_cast<uint8_t>(model.frame_pointer);
  // If the CFA is not known, one byte past the return address still bounds the next frame.
  const int32_t cfa = model.record_cfa != 0 ? model.record_cfa : model.record_return + 1;
  return {.origin = Rule::record,
          .cfa_register = fp,
          .cfa_offset = cfa,
          .slots = {{fp, model.record_link - cfa}, {pc_number, model.record_return - cfa}}};
}

Evaluation frame_address(const Rule& rule, const phost_abi& abi, const Registers& registers,
                         const StackCopy& stack) {
  if (!rule.cfa.empty()) {
    return evaluate(rule.cfa, 0, registers, stack);
  }
  if (registers.has(rule.cfa_register)) {
    return {stack.wrap(registers.value[rule.cfa_register] + rule.cfa_offset)};
  }
  // A frame record may not have told the stack pointer. The rule says where this frame's own
  // record is, and the frame pointer points to it.
  const phost_frame_model& model = *abi.frames;
  const Rule::Slot* link = rule.slot_of(model.frame_pointer);
  if (rule.cfa_register == abi.stack_pointer && link != nullptr && registers.has(link->number)) {
    return {stack.wrap(registers.value[link->number] + model.record_link - link->offset)};
  }
  return {.end = PHOST_STACK_NO_UNWIND_INFO};
}

uint32_t apply(const Rule& rule, const phost_abi& abi, const StackCopy& stack,
               Registers& registers) {
  const Evaluation cfa = frame_address(rule, abi, registers, stack);
  if (!cfa.value) {
    return cfa.end;
  }
  const Registers callee = registers;
  const unsigned sp = abi.stack_pointer;
  registers.valid &= rule.kept;
  registers.set(sp, stack.wrap(*cfa.value - abi.frames->cfa_bias));
  if (rule.origin == Rule::record && abi.frames->record_cfa == 0) {
    registers.valid &= ~bit(sp);
  }
  uint32_t end = PHOST_STACK_COPY_TOO_SHORT;
  for (const auto [number, offset] : rule.slots) {
    const uint64_t address = stack.wrap(*cfa.value + offset);
    const phost_memory* part = stack.part_with(address, 1);
    const bool below_top = address < callee.value[sp] &&
                           (part == nullptr || part == stack.part_with(callee.value[sp], 0));
    // Inference cannot tell a slot that is yet to be pushed from one in the red zone.
    std::optional<uint64_t> value =
        below_top && rule.is_guess() ? std::nullopt : stack.word(address);
    // An epilogue's CFI still names the slots that it has popped, and the copy may start above
    // them.
    if (!value && below_top && number != pc_number && number != sp && callee.has(number)) {
      value = callee.value[number];
    }
    registers.set(number, value);
  }
  for (const Rule::Computed& computed : rule.computed) {
    if (is_in_missing_register(computed, callee) && abi.frames->link_register != 0) {
      // A leaf has parked it in a floating-point register. The stack pointer follows from the CFA.
      // The others are often still in place, and if not they lead to no plausible caller.
      const unsigned home =
          computed.number == pc_number ? abi.frames->return_column : computed.number;
      if (home != sp) {
        registers.set(computed.number,
                      callee.has(home) ? std::optional(callee.value[home]) : std::nullopt);
      }
      if (computed.number == pc_number) {
        end = PHOST_STACK_NO_UNWIND_INFO;
      }
      continue;
    }
    const Evaluation result = evaluate(computed.value, *cfa.value, callee, stack);
    registers.set(computed.number, result.value);
    if (computed.number == pc_number) {
      end = result.end;
    }
  }
  return registers.has(pc_number) ? uint32_t{PHOST_STACK_NONE} : end;
}

}  // namespace phost::unwind
