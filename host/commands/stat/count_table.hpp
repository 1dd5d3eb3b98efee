// Readings over one run or several, and the metrics that follow from them.
#pragma once

#include <phost/draft/counters.h>
#include <phost/draft/metrics.h>

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace phost {

// Welford's running mean.
class Mean {
 public:
  void add(double value);
  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] double value() const { return mean_; }
  // The standard deviation of the mean, and the same as a percentage of it.
  [[nodiscard]] double error() const;
  [[nodiscard]] double error_percent() const { return mean_ != 0 ? 100 * error() / mean_ : 0; }

 private:
  uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

using Counters = std::vector<const phost_counter*>;

struct CountedMetric {
  const phost_metric* metric;
  std::vector<Counters> inputs;  // for each of its events, the counters that add up to it
  bool asked_for;                // if not, it is left out where it has no value
};

class CountTable {
 public:
  struct Row {
    const phost_counter* counter;
    std::string cgroup;
    int32_t cpu;
    uint32_t state;  // counted if it was in any run; the means are of those runs
    Mean value;
    Mean enabled_ns;
    Mean running_ns;
  };

  void add(std::span<const phost_reading> readings);
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  // In the cgroup and on the processor of a row. NaN if something was not counted.
  [[nodiscard]] double evaluate(const CountedMetric& metric, const Row& place) const;

 private:
  using Key = std::tuple<const phost_counter*, std::string, int32_t>;
  static Key key_of(const phost_counter* counter, std::string cgroup, int32_t cpu);

  std::vector<Row> rows_;
  std::map<Key, size_t> positions_;
};

}  // namespace phost
