#include <fmt/core.h>
#include <phost/draft/counters.h>
#include <phost/draft/metrics.h>

#include <deque>
#include <phost/cxx/event_list.hpp>
#include <phost/cxx/plugin.hpp>

#include "compiler.hpp"

namespace phost::metrics {
namespace {

struct Metric : phost_metric {
  Metric(const Definition& definition, Compiled result)
      : phost_metric(sized<phost_metric>()), compiled(std::move(result)) {
    for (const std::string& event : compiled.formula.events()) {
      event_names.push_back(event.c_str());
    }
    name = definition.name.c_str();
    unit = compiled.unit.c_str();
    events = event_names.data();
    event_count = event_names.size();
    evaluate = [](const phost_metric* self, const double* values) {
      return static_cast<const Metric*>(self)->compiled.formula.evaluate(values);
    };
  }

  Compiled compiled;
  std::vector<const char*> event_names;
};

class Selector {
 public:
  explicit Selector(const phost_host& host)
      : definitions_(host), counters_(host, PHOST_COUNTERS_ID) {}

  const std::vector<const phost_metric*>& select(const char* name, const phost_target& target) {
    const Facts facts{[&](const std::string& constant) { return value_of(constant, target); },
                      [&](const std::string& event) { return sources_of(event); }};
    const Definition* named = definitions_.find(name);
    latest_.clear();
    for (const Definition& each : definitions_.all()) {
      if (&each != named && !each.is_in(name)) {
        continue;
      }
      try {
        latest_.push_back(&metrics_.emplace_back(each, compile(each, definitions_, facts)));
      } catch (const Error& error) {
        throw error.context(fmt::format("cannot use the metric '{}'", each.name));
      }
    }
    if (latest_.empty()) {
      throw Error(PHOST_BAD_INPUT, fmt::format("there is no metric or group '{}'", name),
                  "'phost list metric' shows them, and --metrics-file adds more");
    }
    return latest_;
  }

 private:
  double value_of(const std::string& constant, const phost_target& target) {
    double value = 0;
    check(counters_->constant, counters_.get(), constant.c_str(), &target, &value);
    return value;
  }

  size_t sources_of(const std::string& event) {
    const phost_counter* const* added = nullptr;
    uint64_t count = 0;
    try {
      check(counters_->add, counters_.get(), event.c_str(), "", &added, &count);
    } catch (const Error& error) {
      if (error.status() != PHOST_BAD_INPUT) {
        throw;
      }
    }
    return count;
  }

  Definitions definitions_;
  Instance<phost_counters> counters_;  // is asked about names, and never counts
  std::deque<Metric> metrics_;
  std::vector<const phost_metric*> latest_;
};

void list_metrics(const phost_host& host, phost_event_sink& sink) {
  const Definitions definitions(host);
  for (const Definition& metric : definitions.all()) {
    put_listed(sink, {.name = metric.name.c_str(),
                      .type = "Metric",
                      .description = metric.description.c_str(),
                      .scale_unit = metric.scale_unit.c_str(),
                      .expression = metric.expression.c_str(),
                      .groups = metric.groups.c_str()});
  }
}

constexpr phost_metrics table = {
    .size = sizeof(phost_metrics),
    .open = open_instance<Selector>,
    .select =
        [](void* instance, const char* name, const phost_target* target,
           const phost_metric* const** metrics, uint64_t* count, phost_error* error) {
          return guard(error, [&] {
            const auto& selected = static_cast<Selector*>(instance)->select(name, *target);
            *metrics = selected.data();
            *count = selected.size();
          });
        },
    .close = close_instance<Selector>,
};

constexpr phost_interface provides[] = {{PHOST_METRICS_ID, "json", &table},
                                        {PHOST_METRIC_LIST_ID, "metric", &event_list<list_metrics>},
                                        {}};
constexpr const char* needs[] = {PHOST_COUNTERS_ID, nullptr};

}  // namespace
}  // namespace phost::metrics

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "metrics",
    .version = PHOST_VERSION,
    .summary = "figures computed from counts, built in or from perf's JSON files",
    .provides = phost::metrics::provides,
    .needs = phost::metrics::needs,
};
