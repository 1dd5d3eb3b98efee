#include "commands/stat/count_plan.hpp"

#include <algorithm>

namespace phost {

void define_metrics_file(Options& options, Registry& registry) {
  options.value({0, "metrics-file"}, "FILE", "add the metrics of a JSON file in perf's format",
                [&registry](const std::string& path) {
                  const char* key = "stat.metrics-files";
                  registry.set(key, std::string(setting(registry, key)) + ":" + path);
                });
}

void CountPlan::define(Options& options) {
  options.value({'e', "event"}, "EVENTS", "what to count; 'phost list' shows what there is",
                [this](const std::string& text) { events_.add(text); });
  events_.define_filter(options);
  define_privilege(options, registry_);
  options.list({'M', "metrics"}, "NAMES", "metrics, or groups of them, to compute", metric_names_);
  define_metrics_file(options, registry_);
  options.flag({'d', "detailed"}, "also count cache misses", detailed_);
  options.flag({'n', "null"}, "count nothing by default, and only take the time", nothing_);
}

void CountPlan::resolve(const Instance<phost_counters>& counters, const phost_target& target) {
  counters_ = &counters;
  for (const EventOptions::List& list : events_.lists()) {
    for (const phost_counter* counter : add(list.text, list.filter)) {
      if (list.filter.empty()) {
        by_name_.emplace(counter->name, Counters{counter});
      }
    }
  }
  for (const std::string& name : metric_names_) {
    add_metrics(name, target, true);
  }
  if (events_.empty() && metric_names_.empty() && !nothing_) {
    add_metrics("Default", target, false);
    hidden_ = counters_for("duration_time").front();
  }
  if (detailed_) {
    add_metrics("Cache", target, false);
  }
}

Counters CountPlan::add(const std::string& events, const std::string& filter) {
  const phost_counter* const* added = nullptr;
  uint64_t count = 0;
  check((*counters_)->add, counters_->get(), events.c_str(), filter.c_str(), &added, &count);
  return {added, added + count};
}

const Counters& CountPlan::counters_for(const std::string& event) {
  Counters& counters = by_name_[event];
  if (counters.empty()) {
    counters = add(event, "");
  }
  return counters;
}

void CountPlan::add_metrics(const std::string& name, const phost_target& target, bool asked_for) {
  if (!selector_) {
    selector_.emplace(registry_, PHOST_METRICS_ID);
  }
  const phost_metric* const* selected = nullptr;
  uint64_t count = 0;
  check((*selector_)->select, selector_->get(), name.c_str(), &target, &selected, &count);
  for (const phost_metric* metric : std::span(selected, count)) {
    if (std::ranges::any_of(metrics_, [&](const CountedMetric& earlier) {
          return std::string_view(earlier.metric->name) == metric->name;
        })) {
      continue;
    }
    CountedMetric& counted = metrics_.emplace_back(CountedMetric{metric, {}, asked_for});
    try {
      for (const char* event : std::span(metric->events, metric->event_count)) {
        counted.inputs.push_back(counters_for(event));
      }
    } catch (const Error& error) {
      throw error.context(std::string("cannot use the metric '") + metric->name + "'");
    }
    // A constant needs a row to stand in.
    if (counted.inputs.empty()) {
      counted.inputs.push_back(counters_for("duration_time"));
    }
  }
}

}  // namespace phost
