// Turns the pointers and descriptors in a call's types into capture rules.
#pragma once

#include <vector>

#include "operand.hpp"

namespace phost::beauty {

// Memory that a rule copies. It gets a rule for each time at which something in it is needed.
struct Origin {
  phost_capture_rule rule;
  const Origin* parent;  // the memory that holds its address or length, or null
  uint16_t stride;       // if it is an array
};

// Where a value will be when the rules run.
struct Place {
  Operand source;  // a field's offset counts from the start of an element of `origin`
  uint8_t when = PHOST_AT_ENTRY;
  const Origin* origin = nullptr;
  uint32_t record_offset = 0;  // of the innermost structure in that element

  [[nodiscard]] Place at(const Operand& operand) const;
  [[nodiscard]] phost_operand operand() const;
  // A rule that copies from the address that is here.
  [[nodiscard]] Origin target(uint8_t kind, uint32_t cap) const;
};

class Planner {
 public:
  // Adds the origin's rule and those that it depends on, unless they are there. Returns its index.
  uint8_t add(const Origin& origin, uint8_t when);

  [[nodiscard]] std::span<const phost_capture_rule> rules() const { return rules_; }

 private:
  std::vector<phost_capture_rule> rules_;
};

}  // namespace phost::beauty
