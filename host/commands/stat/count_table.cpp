#include "commands/stat/count_table.hpp"

#include <cmath>

namespace phost {

void Mean::add(double value) {
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
}

double Mean::error() const {
  return count_ > 1 ? std::sqrt(squares_ / static_cast<double>((count_ - 1) * count_)) : 0;
}

CountTable::Key CountTable::key_of(const phost_counter* counter, std::string cgroup,
                                   const std::string& part) {
  return {counter, std::move(cgroup), (counter->flags & PHOST_COUNTER_GLOBAL) != 0 ? "" : part};
}

void CountTable::add(std::span<const phost_reading> readings, bool same_run) {
  for (const phost_reading& reading : readings) {
    const bool adds_up = same_run && (reading.counter->flags & PHOST_COUNTER_LEVEL) == 0;
    const auto take = adds_up ? &Mean::extend : &Mean::add;
    const phost_count_part part = reading.part != nullptr ? *reading.part : phost_count_part{""};
    const auto [entry, is_new] =
        positions_.emplace(key_of(reading.counter, reading.cgroup, part.name), rows_.size());
    if (is_new) {
      rows_.push_back({reading.counter, reading.cgroup, part.name, part.members, reading.state});
    }
    if (reading.state == PHOST_COUNTED) {
      Row& row = rows_[entry->second];
      row.state = PHOST_COUNTED;
      (row.value.*take)(reading.value);
      (row.enabled_ns.*take)(static_cast<double>(reading.enabled_ns));
      (row.running_ns.*take)(static_cast<double>(reading.running_ns));
    }
  }
}

double CountTable::evaluate(const CountedMetric& metric, const Row& place) const {
  std::vector<double> values;
  for (const Counters& counters : metric.inputs) {
    // Of the counters for several kinds of core, those may stay idle that a task never meets.
    double sum = NAN;
    for (const phost_counter* counter : counters) {
      const auto found = positions_.find(key_of(counter, place.cgroup, place.part));
      if (found != positions_.end() && rows_[found->second].state == PHOST_COUNTED) {
        sum = (std::isnan(sum) ? 0 : sum) + rows_[found->second].value.value();
      }
    }
    values.push_back(sum);
  }
  return metric.metric->evaluate(metric.metric, values.data());
}

}  // namespace phost
