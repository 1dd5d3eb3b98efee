// Profiles side by side, as `perf diff` prints them.
#pragma once

#include <deque>

#include "views/report_text.hpp"

namespace phost {

struct ComparisonOptions {
  // -c, -o, -p and -b.
  void define(Options& options);

  // In the order of their words.
  enum class Method : uint8_t { delta, delta_abs, ratio, wdiff };
  Method method = Method::delta_abs;
  int64_t weights[2] = {};  // for wdiff: the baseline's and the other's
  uint32_t order = 1;       // the profile whose column orders the rows
  bool show_period = false;
  bool baseline_only = false;
};

// The first profile is the baseline. Prints a table for each of its events that another has too,
// and returns how many.
size_t print_comparison(const Output& output, const std::deque<Profile>& profiles,
                        std::span<const std::string> names, const HistogramOptions& table,
                        const ReportStyle& style, const ComparisonOptions& options);

}  // namespace phost
