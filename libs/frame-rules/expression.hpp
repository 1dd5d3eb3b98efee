// DWARF expressions, as far as CFI may use them.
#pragma once

#include <compare>
#include <vector>

#include "frame_state.hpp"

namespace phost::unwind {

// Every operation that names a register is a DW_OP_bregx. The operand of a jump is the index of a
// later operation, so that evaluation always ends.
struct Operation {
  uint8_t code;
  uint8_t number;  // of a register
  uint64_t operand;

  auto operator<=>(const Operation&) const = default;
};

using Expression = std::vector<Operation>;

// A value, or why there is none.
struct Evaluation {
  std::optional<uint64_t> value;
  uint32_t end = PHOST_STACK_BAD_FRAME;
};

Evaluation evaluate(const Expression& expression, uint64_t cfa, const Registers& registers,
                    const StackCopy& stack);

}  // namespace phost::unwind
