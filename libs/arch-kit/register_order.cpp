#include "register_order.hpp"

namespace phost::arch {

int32_t read_slots(Reader slots, Order order, uint64_t present, uint64_t value_mask,
                   phost_registers& out) {
  bool has_pc = false;
  out.valid = 0;
  for (size_t slot = 0; slot < order.size(); ++slot) {
    if ((present >> slot & 1) == 0) {
      continue;
    }
    const uint64_t value = slots.word() & value_mask;
    if (order[slot] == pc) {
      out.pc = value;
      has_pc = true;
    } else if (order[slot] != no) {
      out.value[order[slot]] = value;
      out.valid |= uint64_t{1} << order[slot];
    }
  }
  return has_pc && slots.ok() ? 1 : 0;
}

void describe_signal_frame(uint32_t stack_pointer, int32_t offset, Order order, uint8_t word_size,
                           phost_frame_rule& rule) {
  rule.kind = PHOST_RULE_SIGNAL;
  rule.cfa_register = stack_pointer;
  for (const uint8_t number : order) {
    if (number == pc) {
      rule.pc = offset;
    } else if (number != no) {
      rule.saved |= uint64_t{1} << number;
      rule.offsets[number] = offset;
    }
    offset += word_size;
  }
}

}  // namespace phost::arch
