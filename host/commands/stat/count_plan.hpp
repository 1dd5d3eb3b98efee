// The events and metrics that stat is asked for.
#pragma once

#include "commands/stat/count_table.hpp"
#include "pipeline/event_options.hpp"
#include "plugins/registry.hpp"

namespace phost {

// --metrics-file, which `list` has too.
void define_metrics_file(Options& options, Registry& registry);

class CountPlan {
 public:
  explicit CountPlan(Registry& registry) : registry_(registry), events_(registry) {}

  void define(Options& options);
  // Adds to the counters the events, and whatever else the metrics need.
  void resolve(const Instance<phost_counters>& counters, const phost_target& target);

  [[nodiscard]] const std::vector<CountedMetric>& metrics() const { return metrics_; }
  // Whether it is there only for a metric that nobody asked for.
  [[nodiscard]] bool hides(const phost_counter* counter) const { return counter == hidden_; }

 private:
  Counters add(const std::string& events, const std::string& filter);
  const Counters& counters_for(const std::string& event);
  void add_metrics(const std::string& name, const phost_target& target, bool asked_for);

  Registry& registry_;
  EventOptions events_;
  std::vector<std::string> metric_names_;
  bool detailed_ = false;
  bool nothing_ = false;

  const Instance<phost_counters>* counters_ = nullptr;
  std::optional<Instance<phost_metrics>> selector_;
  std::map<std::string, Counters> by_name_;
  std::vector<CountedMetric> metrics_;
  const phost_counter* hidden_ = nullptr;
};

}  // namespace phost
