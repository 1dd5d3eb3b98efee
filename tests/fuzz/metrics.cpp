// A metrics file, or else an expression, which then gets a file of its own.
#include <phost/draft/metrics.h>

#include <phost/cxx/plugin.hpp>

#include "target.hpp"
#include "text/escape.hpp"

void phost::test::fuzz(Bytes input) {
  TextBuffer file;
  if (as_text(input).starts_with('[')) {
    file.put(as_text(input));
  } else {
    file.put(R"([{"MetricName": "m", "MetricExpr": )");
    put_json_string(file, as_text(input));
    file.put("}]");
  }
  folder().write("metrics.json", std::string(file.view()));
  static const phost_host& registry = []() -> Registry& {
    harmless_host().add(plugin_folder() + "/metrics.so");
    harmless_host().set("stat.metrics-files", folder().path("metrics.json"));
    return harmless_host();
  }();

  const Instance<phost_metrics> metrics(registry, PHOST_METRICS_ID);
  const auto target = sized<phost_target>();
  const phost_metric* const* selected = nullptr;
  uint64_t count = 0;
  check(metrics->select, metrics.get(), "m", &target, &selected, &count);
  for (const phost_metric* metric : std::span(selected, count)) {
    for (const double value : {0.0, 3.0, -1e300}) {
      metric->evaluate(metric, std::vector(metric->event_count, value).data());
    }
  }
}
