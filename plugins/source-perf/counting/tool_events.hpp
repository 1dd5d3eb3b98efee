// perf's tool events: times, and facts of the machine.
#pragma once

#include <span>
#include <string_view>

#include "gauge.hpp"

namespace phost::perf {

struct ToolEvent {
  const char* name;
  const char* description;
  enum Kind { constant, wall_time, cpu_time } kind;
  std::optional<double> (*read)(const std::string& sysfs, const Gauge::Subject& subject);
};

std::span<const ToolEvent> tool_events();

std::optional<Gauge> find_tool_event(const std::string& sysfs, std::string_view name);

}  // namespace phost::perf
