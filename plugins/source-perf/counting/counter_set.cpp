#include "counter_set.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/event_parser.hpp"
#include "sensors.hpp"
#include "tool_events.hpp"

namespace phost::perf {
namespace {

bool is_clock(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE &&
         (attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

}  // namespace

std::vector<Gauge> CounterSet::find_gauges(const EventText& event) const {
  std::vector<Gauge> gauges;
  const std::string name = event.name == "tool" && !event.terms.empty()
                               ? event.terms.front().key
                               : event.name.substr(0, event.name.find(':'));
  if (std::optional<Gauge> tool = find_tool_event(sysfs_, name)) {
    gauges.push_back(std::move(*tool));
  } else {
    gauges = find_sensors(sysfs_, event);
  }
  if (gauges.size() == 1) {
    const auto named = std::ranges::find(event.terms, "name", &Term::key);
    gauges.front().name = named != event.terms.end() ? named->value.value_or("") : event.text;
  }
  return gauges;
}

Counter& CounterSet::add_counter() {
  Counter& counter = counters_.emplace_back();
  counter.size = sizeof(phost_counter);
  latest_.push_back(&counter);
  return counter;
}

void CounterSet::add_types(const GroupText& group, std::string_view filter) {
  for (EventTypes& members : resolver_.resolve(group, sized<phost_event_spec>())) {
    for (std::unique_ptr<EventType>& type : members) {
      if (type->kind == PHOST_TYPE_TRACEPOINT) {
        type->filter = filter;
      }
      const bool clock = is_clock(type->attributes) && type->unit.empty();
      Counter& counter = add_counter();
      counter.name = type->label.c_str();
      counter.unit = clock ? "msec" : type->unit.c_str();
      counter.scale = clock ? 1e-6 : type->scale;
      counter.follows = &type != &members.front();
      counter.type = std::move(type);
    }
  }
}

const std::vector<const phost_counter*>& CounterSet::add(const char* text,
                                                         std::string_view filter) {
  latest_.clear();
  for (GroupText& group : parse_event_list(text)) {
    std::vector<Gauge> gauges;
    std::erase_if(group.events, [&](const EventText& event) {
      const size_t before = gauges.size();
      std::ranges::move(find_gauges(event), std::back_inserter(gauges));
      return gauges.size() > before;
    });
    if (!group.events.empty()) {
      add_types(group, filter);
    }
    for (Gauge& gauge : gauges) {
      Counter& counter = add_counter();
      counter.gauge = std::move(gauge);
      counter.name = counter.gauge.name.c_str();
      counter.unit = counter.gauge.unit.c_str();
      counter.scale = counter.gauge.scale;
      counter.flags = (counter.gauge.per_cpu ? 0 : PHOST_COUNTER_GLOBAL) |
                      (counter.gauge.grows ? 0 : PHOST_COUNTER_LEVEL);
    }
  }
  if (!filter.empty() && std::ranges::none_of(latest_, [](const phost_counter* counter) {
        const auto& type = static_cast<const Counter*>(counter)->type;
        return type && !type->filter.empty();
      })) {
    throw filter_without_tracepoint(text);
  }
  return latest_;
}

void CounterSet::prepare(const phost_counting& counting) {
  run_.emplace(host_, counters_, counting);
}

double CounterSet::constant(const char* name, const phost_target& target) const {
  const std::optional<Gauge> gauge = find_tool_event(sysfs_, name);
  const std::optional<double> value = gauge && !gauge->grows ? gauge->read({target}) : std::nullopt;
  if (!value) {
    throw Error(PHOST_UNSUPPORTED, fmt::format("the constant '#{}' is not known here", name),
                "'phost list tool' shows the constants");
  }
  return *value;
}

}  // namespace phost::perf
