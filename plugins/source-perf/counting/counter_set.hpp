// The instance of phost.draft.counters/1.
#pragma once

#include "counting_run.hpp"
#include "events/resolver.hpp"

namespace phost::perf {

class CounterSet {
 public:
  explicit CounterSet(const phost_host& host)
      : host_(host), sysfs_(sysfs_root(host)), resolver_(host, PHOST_PROBE_AS_TRACEPOINT) {}

  const std::vector<const phost_counter*>& add(const char* text, std::string_view filter);
  void prepare(const phost_counting& counting);
  CountingRun& run() { return run_.value(); }
  [[nodiscard]] double constant(const char* name, const phost_target& target) const;

 private:
  [[nodiscard]] std::vector<Gauge> find_gauges(const EventText& event) const;
  void add_types(const GroupText& group, std::string_view filter);
  Counter& add_counter();

  const phost_host& host_;
  std::string sysfs_;
  Resolver resolver_;
  std::deque<Counter> counters_;
  std::vector<const phost_counter*> latest_;
  std::optional<CountingRun> run_;
};

}  // namespace phost::perf
