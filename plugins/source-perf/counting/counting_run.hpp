// Counters that are open for one target, and their readings.
#pragma once

#include <chrono>
#include <deque>
#include <phost/cxx/plugin.hpp>

#include "cgroups.hpp"
#include "counter.hpp"
#include "counter_group.hpp"
#include "parts.hpp"

namespace phost::perf {

class CountingRun {
 public:
  CountingRun(const phost_host& host, std::deque<Counter>& counters,
              const phost_counting& counting);

  void enable();
  phost_readings read();

 private:
  // A counter in a cgroup. `last` has the previous total of each descriptor or subject.
  struct Line {
    Counter* counter;
    size_t cgroup;
    const CounterGroup* group = nullptr;
    std::vector<phost_raw_count> last;
    std::vector<std::optional<double>> last_levels;
  };

  [[nodiscard]] bool has(uint32_t flag) const { return (flags_ & flag) != 0; }
  [[nodiscard]] bool is_shared(const Line& line) const;
  void lay_out(std::deque<Counter>& counters);
  void open_groups();
  void share_groups();
  void report_failures();

  [[nodiscard]] std::vector<Gauge::Subject> subjects_of(const Line& line) const;
  phost_reading& reading_for(const Line& line, size_t first, int32_t cpu, int32_t tid = -1);
  void read_events(Line& line);
  void read_gauge(Line& line, uint64_t span_ns);

  const phost_host& host_;
  const phost_target& target_;
  uint32_t flags_;
  std::vector<int32_t> cpus_;
  Parts parts_;
  std::vector<Cgroup> cgroups_;
  std::deque<CounterGroup> groups_;
  std::vector<Line> lines_;

  std::optional<Instance<phost_cgroup_counters>> divider_;
  std::map<const CounterGroup*, size_t> first_shared_;  // its first position among the events
  size_t shared_events_ = 0;
  std::vector<phost_raw_count> shared_totals_;

  std::chrono::steady_clock::time_point start_;
  uint64_t elapsed_ns_ = 0;
  std::vector<phost_reading> readings_;
};

}  // namespace phost::perf
