// A metric's expression as a list of steps, each of which uses only earlier ones.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace phost::metrics {

class Formula {
 public:
  using Step = uint32_t;
  enum class Operation {
    number,
    event,
    either,
    differ,
    both,
    less,
    greater,
    add,
    subtract,
    multiply,
    divide,
    modulo,
    minimum,
    maximum,
    ratio,
    choose  // the second operand if the first holds, and otherwise the third
  };

  Step number(double value);
  Step event(const std::string& name);
  // Works out at once what does not depend on a count.
  Step apply(Operation operation, Step first, Step second);
  Step choose(Step condition, Step yes, Step no);

  // Makes a step the result, and forgets the events that it does not depend on.
  void finish(Step result);
  [[nodiscard]] const std::vector<std::string>& events() const { return events_; }
  [[nodiscard]] double evaluate(const double* counts) const;

 private:
  struct Node {
    Operation operation;
    std::array<Step, 3> operands{};
    double value = 0;
    size_t event = 0;
    bool needed = false;
  };

  Step add(const Node& node);

  std::vector<Node> nodes_;
  std::vector<std::string> events_;
  Step result_ = 0;
};

}  // namespace phost::metrics
