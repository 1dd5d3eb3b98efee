// Events that are read from a clock or a file, with no perf event behind them.
#pragma once

#include <phost/draft/target.h>

#include <functional>
#include <optional>
#include <string>

namespace phost::perf {

struct Gauge {
  struct Subject {
    const phost_target& target;
    std::string cgroup;  // a folder, or ""
    int32_t cpu = -1;
    uint64_t elapsed_ns = 0;
  };

  std::string name;
  std::string unit;
  double scale = 1;
  bool grows = false;    // a reading is the growth since the last one, and not the level
  bool per_cpu = false;  // for the whole system, each processor has its own
  // On failure errno says why.
  std::function<std::optional<double>(const Subject&)> read;
};

}  // namespace phost::perf
