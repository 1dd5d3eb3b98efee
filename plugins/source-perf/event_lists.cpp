#include "event_lists.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "counting/sensors.hpp"
#include "counting/tool_events.hpp"
#include "events/fallbacks.hpp"
#include "events/generic_events.hpp"
#include "events/resolver.hpp"
#include "kernel/event_open.hpp"

namespace phost::perf {
namespace {

// User space alone takes the least privilege, but some PMUs cannot leave the kernel out.
bool is_supported(const std::string& name) {
  EventType type;
  select_generic_event(name, type.attributes);
  int error = trial_error(type);
  if (error == EACCES || error == EPERM) {
    narrow_to_user(type);
    error = trial_error(type);
  }
  if (error == EACCES || error == EPERM) {
    throw open_failure(name, type.attributes, {}, error);
  }
  return error == 0;
}

void list_generic(uint32_t type, const char* title, phost_event_sink& sink) {
  std::vector<GenericName> events = generic_names(type);
  std::ranges::sort(events, {}, &GenericName::name);
  for (const GenericName& event : events) {
    const bool wanted = sink.wants(&sink, event.name.c_str()) != 0 ||
                        (!event.alias.empty() && sink.wants(&sink, event.alias.c_str()) != 0);
    if (wanted && (type == PERF_TYPE_SOFTWARE || is_supported(event.name))) {
      put_listed(sink, {.name = event.name.c_str(),
                        .type = title,
                        .alias = event.alias.c_str(),
                        .pmu = type == PERF_TYPE_SOFTWARE ? "software" : nullptr});
    }
  }
}

}  // namespace

void list_hardware(const phost_host& /*host*/, phost_event_sink& sink) {
  list_generic(PERF_TYPE_HARDWARE, "Hardware event", sink);
}

void list_caches(const phost_host& /*host*/, phost_event_sink& sink) {
  list_generic(PERF_TYPE_HW_CACHE, "Hardware cache event", sink);
}

void list_software(const phost_host& /*host*/, phost_event_sink& sink) {
  list_generic(PERF_TYPE_SOFTWARE, "Software event", sink);
}

void list_tool_events(const phost_host& /*host*/, phost_event_sink& sink) {
  for (const ToolEvent& event : tool_events()) {
    put_listed(sink, {.name = event.name,
                      .type = "Tool event",
                      .pmu = "tool",
                      .description = event.description});
  }
}

void list_pmu_events(const phost_host& host, phost_event_sink& sink) {
  for (const Pmu& pmu : Pmu::all(sysfs_root(host))) {
    for (const std::string& alias : pmu.alias_names()) {
      const std::string name = fmt::format("{}/{}/", pmu.name(), alias);
      if (sink.wants(&sink, name.c_str()) == 0) {
        continue;
      }
      const Pmu::Alias event = pmu.read_alias(alias);
      const std::string encoding = fmt::format("{}/{}/", pmu.name(), event.terms);
      const std::string scale_unit =
          (event.scale.empty() && !event.unit.empty() ? "1" : event.scale) + event.unit;
      put_listed(sink, {.name = name.c_str(),
                        .type = "Kernel PMU event",
                        .pmu = pmu.name().c_str(),
                        .encoding = encoding.c_str(),
                        .scale_unit = scale_unit.c_str()});
    }
  }
}

void list_sensors(const phost_host& host, phost_event_sink& sink) {
  for (const Sensor& sensor : all_sensors(sysfs_root(host))) {
    const std::string scale_unit = fmt::format("{}{}", sensor.gauge.scale, sensor.gauge.unit);
    put_listed(sink, {.name = sensor.name.c_str(),
                      .type = "Hwmon event",
                      .alias = sensor.channel != sensor.name ? sensor.channel.c_str() : nullptr,
                      .pmu = sensor.chip.c_str(),
                      .description = sensor.description.c_str(),
                      .encoding = sensor.gauge.name.c_str(),
                      .scale_unit = scale_unit.c_str()});
  }
}

void list_tracepoints(const phost_host& /*host*/, phost_event_sink& sink) {
  for (const std::string& name : tracepoint_names()) {
    put_listed(sink, {.name = name.c_str(), .type = "Tracepoint event", .pmu = "tracepoint"});
  }
}

}  // namespace phost::perf
