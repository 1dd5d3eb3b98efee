#include "profile/sample_filter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/values.hpp"
#include "profile/names.hpp"

namespace phost {
namespace {

template <class Item, class Value>
bool holds(const std::vector<Item>& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

template <class Item, class Value>
bool allows(const std::vector<Item>& list, const Value& value) {
  return list.empty() || holds(list, value);
}

// "cycles" stands for "cycles:u" too.
bool names_event(std::string_view wanted, std::string_view name) {
  return name.starts_with(wanted) && (name.size() == wanted.size() || name[wanted.size()] == ':');
}

// In whole numbers, since a double cannot hold a time of day to the nanosecond.
uint64_t parse_seconds(std::string_view text) {
  constexpr size_t decimals = 9;
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::string digits = std::string(text.substr(0, point)).append(fraction);
  if (fraction.size() > decimals || digits.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not a time", text),
                "give START,STOP in seconds, as 'phost script' prints them");
  }
  digits.append(decimals - fraction.size(), '0');
  return parse_number(digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1)));
}

}  // namespace

void SampleFilter::define(Options& options) {
  const auto ids = [](std::vector<int32_t>& target) {
    return [&target](const std::string& text) {
      for (const std::string& id : split_list(text)) {
        target.push_back(static_cast<int32_t>(parse_number(id, INT32_MAX)));
      }
    };
  };
  options.list({'c', "comms"}, "NAMES", "only threads with these names", comms_);
  options.list({'d', "dsos"}, "FILES", "only samples in these objects", objects_);
  options.list({'S', "symbols"}, "NAMES", "only samples in these functions", symbols_);
  options.text({0, "symbol-filter"}, "TEXT", "only samples in functions with this in their names",
               symbol_part_);
  options.flag({'U', "hide-unresolved"}, "only samples in functions that have names", named_only_);
  options.list({'e', "event"}, "EVENTS", "only samples of these events", events_);
  options.value({0, "pid"}, "PIDS", "only these processes", ids(pids_));
  options.value({0, "tid"}, "TIDS", "only these threads", ids(tids_));
  options.value({'C', "cpu"}, "CPUS", "only these processors",
                [this](const std::string& text) { cpus_ = parse_ranges(text); });
  options.value({0, "time"}, "START,STOP",
                "only these times, in seconds; either end may be left out",
                [this](const std::string& text) { add_times(text); });
}

// Ranges are separated by spaces.
void SampleFilter::add_times(const std::string& text) {
  for (size_t start = text.find_first_not_of(' '); start != std::string::npos;) {
    const size_t end = text.find(' ', start);
    const std::string range = text.substr(start, end - start);
    const size_t comma = std::min(range.find(','), range.size());
    times_.push_back(
        {parse_seconds(range.substr(0, comma)),
         comma + 1 < range.size() ? parse_seconds(range.substr(comma + 1)) : UINT64_MAX});
    if (times_.back().last_ns < times_.back().first_ns) {
      throw Error(PHOST_BAD_INPUT, fmt::format("'{}' stops before it starts", range));
    }
    start = text.find_first_not_of(' ', end);
  }
}

void SampleFilter::check(std::span<const phost_event_type* const> types) const {
  for (const std::string& wanted : events_) {
    if (std::ranges::none_of(types, [&](auto* type) { return names_event(wanted, type->name); })) {
      throw Error(PHOST_BAD_INPUT, fmt::format("the recording has no event '{}'", wanted),
                  "'phost evlist' shows those that it has");
    }
  }
}

bool SampleFilter::in_scope(const Event& event) const {
  const auto covers = [&](const TimeRange& range) {
    return range.first_ns <= event.time_ns && event.time_ns <= range.last_ns;
  };
  const auto names_it = [&](const std::string& wanted) {
    return event.kind == PHOST_EVENT_SAMPLE &&
           names_event(wanted, event.as<phost_sample>().type->name);
  };
  return allows(cpus_, event.cpu) && (times_.empty() || std::ranges::any_of(times_, covers)) &&
         (events_.empty() || std::ranges::any_of(events_, names_it));
}

bool SampleFilter::selects_thread(const Event& event) const {
  return allows(pids_, event.pid) && allows(tids_, event.tid) &&
         (comms_.empty() || holds(comms_, comm_of(event)));
}

bool SampleFilter::selects(const Event& event) {
  if (!selects_thread(event)) {
    return false;
  }
  return (objects_.empty() && !names_functions() && !named_only_) ||
         (!event.frames.empty() && selects(symbolizer_.site(event.frames.front(), event.time_ns)));
}

bool SampleFilter::selects(const Site& site) const {
  const auto wanted = [&](const phost_location& location) {
    return location.symbol != nullptr && allows(symbols_, std::string_view(location.symbol)) &&
           std::string_view(location.symbol).contains(symbol_part_);
  };
  return (allows(objects_, site.object_name()) || holds(objects_, short_object_name(site))) &&
         ((!names_functions() && !named_only_) || std::ranges::any_of(site.locations, wanted));
}

}  // namespace phost
