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
  Mean() = default;
  explicit Mean(double value) : count_(1), mean_(value) {}
  void add(double value);
  // For a mean of one value that grows.
  void extend(double value) { *this = Mean(mean_ + value); }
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
    std::string part;  // or "" for the whole target
    uint64_t members;
    uint32_t state;  // counted if it was in any run; the means are of those runs
    Mean value;
    Mean enabled_ns;
    Mean running_ns;
  };

  // The readings of another run, or of another interval of the same one.
  void add(std::span<const phost_reading> readings, bool same_run = false);
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  // In the cgroup and the part of a row. NaN if something was not counted.
  [[nodiscard]] double evaluate(const CountedMetric& metric, const Row& place) const;

 private:
  using Key = std::tuple<const phost_counter*, std::string, std::string>;
  static Key key_of(const phost_counter* counter, std::string cgroup, const std::string& part);

  std::vector<Row> rows_;
  std::map<Key, size_t> positions_;
};

}  // namespace phost
