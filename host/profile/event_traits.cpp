#include "profile/event_traits.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <string_view>

namespace phost {
namespace {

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

EventTraits::EventTraits(const phost_event_type& type) {
  perf_event_attr attr{};
  std::copy_n(type.attr.data, std::min<size_t>(type.attr.size, sizeof attr),
              reinterpret_cast<uint8_t*>(&attr));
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
