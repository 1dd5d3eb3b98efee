// A type both prints a value and plans the captures that printing it needs, so the two cannot
// disagree. Types are trees, built once from the declarations.
#pragma once

#include "planner.hpp"

namespace phost::beauty {

struct Shape {
  uint32_t size = 0;    // as an argument, an element or what a pointer points to
  uint32_t cap = 0;     // the most that it shows of memory whose length varies
  uint32_t unit = 1;    // the bytes in each of the things that such a length counts
  bool memory = false;  // it reads bytes, and not a number

  // A shape that serves both.
  Shape operator|(const Shape& other) const {
    return {std::max(size, other.size), std::max(cap, other.cap), std::max(unit, other.unit),
            memory || other.memory};
  }
};

constexpr Shape memory_shape(uint32_t size, uint32_t cap, uint32_t unit = 1) {
  return {size, cap, unit, true};
}

class Type {
 public:
  explicit Type(Shape its_shape) : shape(its_shape) {}

  virtual void print(const Value& value, Context& context) const = 0;
  virtual void plan(const Place& place, Planner& planner) const = 0;

  Shape shape;

 protected:
  ~Type() = default;
};

// A value in a list, such as a structure's member.
struct Member {
  Key key;
  Operand source;
  const Type* type;
  bool hidden;  // it shows in unabbreviated output only
};

}  // namespace phost::beauty
