#include "formula.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <phost/cxx/error.hpp>
#include <ranges>

namespace phost::metrics {
namespace {

using Operation = Formula::Operation;

constexpr size_t max_steps = 100'000;

// What is computed from a missing count is missing too, and so is a quotient by zero.
double compute(Operation operation, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) {
    return NAN;
  }
  switch (operation) {
    case Operation::either:
      return a != 0 || b != 0;
    case Operation::differ:
      return (a != 0) != (b != 0);
    case Operation::both:
      return a != 0 && b != 0;
    case Operation::less:
      return a < b;
    case Operation::greater:
      return a > b;
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      return b != 0 ? a / b : NAN;
    case Operation::modulo:
      return std::fmod(std::trunc(a), std::trunc(b));
    case Operation::minimum:
      return std::min(a, b);
    case Operation::maximum:
      return std::max(a, b);
    case Operation::ratio:
      return b != 0 ? a / b : 0;
    default:
      return NAN;
  }
}

}  // namespace

Formula::Step Formula::add(const Node& node) {
  if (nodes_.size() == max_steps) {
    throw Error(PHOST_BAD_INPUT, "it has more than " + std::to_string(max_steps) + " terms");
  }
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

Formula::Step Formula::number(double value) {
  return add({.operation = Operation::number, .value = value});
}

Formula::Step Formula::event(const std::string& name) {
  events_.push_back(name);
  return add({.operation = Operation::event, .event = events_.size() - 1});
}

Formula::Step Formula::apply(Operation operation, Step first, Step second) {
  if (nodes_[first].operation == Operation::number &&
      nodes_[second].operation == Operation::number) {
    return number(compute(operation, nodes_[first].value, nodes_[second].value));
  }
  return add({operation, {first, second, second}});
}

Formula::Step Formula::choose(Step condition, Step yes, Step no) {
  if (nodes_[condition].operation == Operation::number && !std::isnan(nodes_[condition].value)) {
    return nodes_[condition].value != 0 ? yes : no;
  }
  return add({Operation::choose, {condition, yes, no}});
}

void Formula::finish(Step result) {
  result_ = result;
  nodes_[result].needed = true;
  for (const Node& node : nodes_ | std::views::reverse) {
    if (node.needed && node.operation > Operation::event) {
      for (const Step operand : node.operands) {
        nodes_[operand].needed = true;
      }
    }
  }
  std::vector<std::string> kept;
  std::map<std::string, size_t> positions;
  for (Node& node : nodes_) {
    if (node.needed && node.operation == Operation::event) {
      const auto [entry, is_new] = positions.emplace(events_[node.event], kept.size());
      if (is_new) {
        kept.push_back(entry->first);
      }
      node.event = entry->second;
    }
  }
  events_ = std::move(kept);
}

double Formula::evaluate(const double* counts) const {
  std::vector<double> values(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    const double first = values[node.operands[0]];
    if (!node.needed || node.operation == Operation::number) {
      values[i] = node.value;
    } else if (node.operation == Operation::event) {
      values[i] = counts[node.event];
    } else if (node.operation == Operation::choose) {
      values[i] = std::isnan(first) ? first : values[node.operands[first != 0 ? 1 : 2]];
    } else {
      values[i] = compute(node.operation, first, values[node.operands[1]]);
    }
  }
  return values[result_];
}

}  // namespace phost::metrics
