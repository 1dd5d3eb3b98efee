// A declaration's reference to a value: an argument, a field, the result or a constant.
#pragma once

#include "value.hpp"

namespace phost::beauty {

struct Operand {
  enum class From : uint8_t {
    self,      // the value that is being printed
    length,    // its length
    constant,  // `offset`
    argument,  // the one numbered `offset`
    pair,      // a 64-bit number in that argument and the next, on a 32-bit ABI
    result,
    field  // of the innermost structure; with size 0, all from `offset` on
  };

  From from = From::self;
  bool indirect = false;  // the int that it points to, which the call may lower
  uint32_t size = 0;
  uint32_t offset = 0;

  [[nodiscard]] Value read(const Value& self, const Context& context) const;
};

}  // namespace phost::beauty
