#include "profile/event_traits.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <string_view>

namespace phost {
namespace {

perf_event_attr attr_of(const phost_event_type& type) {
  perf_event_attr attr{};
  std::copy_n(type.attr.data, std::min<size_t>(type.attr.size, sizeof attr),
              reinterpret_cast<uint8_t*>(&attr));
  return attr;
}

EventTraits::Family family_of(const phost_event_type& type, const perf_event_attr& attr) {
  using enum EventTraits::Family;
  if (type.kind != PHOST_TYPE_COUNTER) {
    return tracepoint;
  }
  if (attr.type == PERF_TYPE_SOFTWARE) {
    return software;
  }
  return attr.type == PERF_TYPE_RAW ? raw : hardware;
}

}  // namespace

bool count_the_same(const phost_event_type& one, const phost_event_type& other) {
  const perf_event_attr a = attr_of(one);
  const perf_event_attr b = attr_of(other);
  // The numbers of tracepoints and of other PMUs change from boot to boot.
  const bool fixed = a.type == PERF_TYPE_HARDWARE || a.type == PERF_TYPE_SOFTWARE;
  return std::string_view(one.name) == other.name ||
         (fixed && a.type == b.type && a.config == b.config);
}

EventTraits::EventTraits(const phost_event_type& type) {
  const perf_event_attr attr = attr_of(type);
  family = family_of(type, attr);
  has_time = (attr.sample_type & PERF_SAMPLE_TIME) != 0;
  has_cpu = (attr.sample_type & PERF_SAMPLE_CPU) != 0;
  has_address = (attr.sample_type & PERF_SAMPLE_ADDR) != 0;
  has_branches = (attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0;
  has_branch_list = has_branches && (attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) == 0;
  is_off_cpu = std::string_view(type.name) == "offcpu-time";
  counts_time =
      is_off_cpu || (family == Family::software && (attr.config == PERF_COUNT_SW_CPU_CLOCK ||
                                                    attr.config == PERF_COUNT_SW_TASK_CLOCK));
  const bool paced = attr.freq != 0 && attr.sample_freq != 0 &&
                     (family == Family::hardware || family == Family::raw);
  interval_ns = paced ? 1'000'000'000 / attr.sample_freq : 0;
}

}  // namespace phost
