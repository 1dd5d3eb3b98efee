#include "expression.hpp"

#include <dwarf.h>

#include <utility>

namespace phost::unwind {
namespace {

// Any misuse clears ok(), so that it is checked once for each operation.
class Operands {
 public:
  void push(uint64_t value) {
    ok_ = ok_ && depth_ < values_.size();
    if (ok_) {
      values_[depth_++] = value;
    }
  }
  uint64_t pick(uint64_t index) {
    ok_ = ok_ && index < depth_;
    return ok_ ? values_[depth_ - 1 - index] : 0;
  }
  uint64_t pop() {
    const uint64_t top = pick(0);
    depth_ -= ok_ ? 1 : 0;
    return top;
  }
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  std::array<uint64_t, 32> values_;
  size_t depth_ = 0;
  bool ok_ = true;
};

std::optional<uint64_t> combine(uint8_t code, uint64_t left, uint64_t right,
                                const StackCopy& stack) {
  const int64_t signed_left = stack.with_sign(left);
  const int64_t signed_right = stack.with_sign(right);
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_div:
      if (right == 0) {
        return std::nullopt;
      }
      return signed_right == -1 ? 0 - left : static_cast<uint64_t>(signed_left / signed_right);
    case DW_OP_mod:
      return right != 0 ? std::optional(left % right) : std::nullopt;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_xor:
      return left ^ right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_shr:
      return right < 64 ? left >> right : 0;
    case DW_OP_shra:
      return signed_left >> (right < 64 ? right : 63);
    case DW_OP_eq:
      return left == right;
    case DW_OP_ne:
      return left != right;
    case DW_OP_lt:
      return signed_left < signed_right;
    case DW_OP_le:
      return signed_left <= signed_right;
    case DW_OP_gt:
      return signed_left > signed_right;
    case DW_OP_ge:
      return signed_left >= signed_right;
    default:
      return std::nullopt;
  }
}

}  // namespace

Evaluation evaluate(const Expression& expression, uint64_t cfa, const Registers& registers,
                    const StackCopy& stack) {
  Operands operands;
  for (size_t next = 0; next < expression.size() && operands.ok();) {
    const auto [code, number, operand] = expression[next++];
    std::optional<uint64_t> result;
    switch (code) {
      case DW_OP_nop:
        continue;
      case DW_OP_skip:
      case DW_OP_bra:
        next = code == DW_OP_skip || operands.pop() != 0 ? operand : next;
        continue;
      case DW_OP_drop:
        operands.pop();
        continue;
      case DW_OP_call_frame_cfa:
        result = cfa;
        break;
      case DW_OP_const1u:
      case DW_OP_const1s:
      case DW_OP_const2u:
      case DW_OP_const2s:
      case DW_OP_const4u:
      case DW_OP_const4s:
      case DW_OP_const8u:
      case DW_OP_const8s:
      case DW_OP_constu:
      case DW_OP_consts:
        result = operand;
        break;
      case DW_OP_bregx:
        if (registers.has(number)) {
          result = registers.value[number] + operand;
        }
        break;
      case DW_OP_dup:
      case DW_OP_over:
        result = operands.pick(code == DW_OP_dup ? 0 : 1);
        break;
      case DW_OP_pick:
        result = operands.pick(operand);
        break;
      case DW_OP_swap: {
        const uint64_t top = operands.pop();
        result = operands.pop();
        operands.push(top);
        break;
      }
      case DW_OP_rot: {
        const uint64_t top = operands.pop();
        result = operands.pop();
        const uint64_t third = operands.pop();
        operands.push(top);
        operands.push(third);
        break;
      }
      case DW_OP_deref:
      case DW_OP_deref_size:
        if (code == DW_OP_deref_size && (operand > 8 || !std::has_single_bit(operand))) {
          break;
        }
        result = code == DW_OP_deref ? stack.word(operands.pop())
                                     : stack.number(operands.pop(), operand);
        if (!result && operands.ok()) {
          return {.end = PHOST_STACK_COPY_TOO_SHORT};
        }
        break;
      case DW_OP_plus_uconst:
        result = operands.pop() + operand;
        break;
      case DW_OP_neg:
        result = 0 - operands.pop();
        break;
      case DW_OP_not:
        result = ~operands.pop();
        break;
      case DW_OP_abs: {
        const uint64_t top = operands.pop();
        result = stack.with_sign(top) < 0 ? 0 - top : top;
        break;
      }
      default:
        if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
          result = code - DW_OP_lit0;
        } else {
          const uint64_t right = operands.pop();
          result = combine(code, operands.pop(), right, stack);
        }
    }
    if (!result) {
      return {};
    }
    operands.push(stack.wrap(*result));
  }
  const uint64_t top = operands.pop();
  return operands.ok() ? Evaluation{top} : Evaluation{};
}

}  // namespace phost::unwind
