// perf's language of metric expressions.
#pragma once

#include <functional>

#include "definitions.hpp"
#include "formula.hpp"

namespace phost::metrics {

// What an expression may ask about the machine.
struct Facts {
  std::function<double(const std::string& name)> constant;
  // How many counters an event stands for; 0 if it has no such name.
  std::function<size_t(const std::string& event)> sources;
};

// The formula includes the metric's scale, and the other metrics that it names.
struct Compiled {
  Formula formula;
  std::string unit;
};

Compiled compile(const Definition& metric, const Definitions& others, const Facts& facts);

}  // namespace phost::metrics
