// perf report's -g: how call graphs are built and shown.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace phost {

struct GraphOptions {
  // Each in the order of its words.
  enum class Style : uint8_t { graph, fractal, flat, folded, none };
  enum class Order : uint8_t { caller, callee };  // which end of a stack comes first
  enum class Key : uint8_t { function, srcline, address };
  enum class Value : uint8_t { percent, period, count };

  // Such as "fractal,2,caller". What is not mentioned stays as it is.
  void parse(std::string_view text);

  Style style = Style::graph;
  std::optional<Order> order;  // by default caller with children, and callee without
  Key key = Key::function;
  Value value = Value::percent;
  double least_percent = 0.5;
  uint64_t most_branches = 0;  // of one node; 0 for all
};

}  // namespace phost
