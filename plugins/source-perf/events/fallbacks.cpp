#include "fallbacks.hpp"

#include <fmt/core.h>

#include "kernel/event_open.hpp"
#include "modifiers.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

void limit_frequency(const phost_host& host, perf_event_attr& attr) {
  const auto limit = procfs::leading_number<uint64_t>(
      procfs::read_line("/proc/sys/kernel/perf_event_max_sample_rate").value_or(""));
  if (limit != 0 && attr.sample_freq > limit) {
    attr.sample_freq = limit;
    host.note(&host, fmt::format(
                         "sampling at {} Hz, the limit in kernel.perf_event_max_sample_rate", limit)
                         .c_str());
  }
}

bool is_cycles(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_HARDWARE &&
         (attr.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
}

void use_clock(const phost_target& target, EventType& type) {
  const bool system = target.kind == PHOST_TARGET_SYSTEM;
  perf_event_attr& attr = type.attributes;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = system ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
  attr.precise_ip = 0;
  if (!type.named) {
    type.label = with_modifiers(system ? "cpu-clock" : "task-clock", attr.exclude_kernel != 0 ? "u"
                                                                     : attr.exclude_user != 0 ? "k"
                                                                                              : "");
  }
}

}  // namespace

int trial_error(const EventType& type) {
  perf_event_attr attr = type.attributes;
  attr.disabled = 1;
  const Place self{.cpu = type.cpus.empty() ? -1 : type.cpus.front()};
  return open_event(attr, self) ? 0 : errno;
}

void narrow_to_user(EventType& type) {
  type.attributes.exclude_kernel = type.attributes.exclude_hv = 1;
  if (!type.named) {
    type.label = with_modifiers(type.label, "u");
  }
}

void settle(const phost_host& host, const phost_target& target, bool chosen, EventType& type) {
  perf_event_attr& attr = type.attributes;
  if (attr.freq != 0) {
    limit_frequency(host, attr);
  }
  // Closing a tracepoint or a probe waits for RCU, so their faults show when they are opened.
  if (type.kind != PHOST_TYPE_COUNTER) {
    return;
  }
  for (int error = 0; (error = trial_error(type)) != 0;) {
    const bool refused = error == EACCES || error == EPERM;
    const bool absent = error == ENOENT || error == ENODEV || error == ENXIO || error == EOPNOTSUPP;
    if (refused && !type.chose_privilege && attr.exclude_kernel == 0) {
      narrow_to_user(type);
    } else if (!refused && type.most_precise && attr.precise_ip > 0) {
      --attr.precise_ip;
    } else if (absent && is_cycles(attr) && (error != EOPNOTSUPP || attr.precise_ip == 0)) {
      use_clock(target, type);
      if (chosen) {
        host.note(&host, "this machine cannot sample cycles, so a clock stands in");
      }
    } else {
      throw open_failure(type.label, attr, {}, error);
    }
  }
}

}  // namespace phost::perf
