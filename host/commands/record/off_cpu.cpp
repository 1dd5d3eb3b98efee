#include "commands/record/off_cpu.hpp"

#include <algorithm>
#include <utility>

namespace phost {

bool OffCpu::consume(const Event& event) {
  now_ns_ = std::max(now_ns_, event.time_ns);
  if (event.kind == PHOST_EVENT_SAMPLE && event.as<phost_sample>().type == &type_) {
    // Thread 0 is the idle task, or one outside phost's PID namespace.
    if (event.tid > 0 && !gone_.contains(event.tid) && !gone_earlier_.contains(event.tid)) {
      Thread& thread = threads_[event.tid];
      thread.sample.assign(event);
      thread.waiting = true;
    }
    return true;
  }
  if (event.kind == PHOST_EVENT_SWITCH) {
    if (const auto found = threads_.find(event.tid); found != threads_.end()) {
      const uint32_t flags = event.as<phost_switch>().flags;
      if ((flags & PHOST_SWITCH_PREEMPTED) != 0) {
        found->second.waiting = false;
      } else if ((flags & PHOST_SWITCH_OUT) == 0 && !end_wait(found->second)) {
        return false;
      }
    }
    return !keep_switches_ || next_.consume(event);
  }
  if (event.kind == PHOST_EVENT_GONE) {
    threads_.erase(event.tid);
    constexpr size_t remembered = 4096;
    if (gone_.size() == remembered) {
      gone_earlier_ = std::exchange(gone_, {});
    }
    gone_.insert(event.tid);
  } else if (event.kind == PHOST_EVENT_FORK || event.kind == PHOST_EVENT_EXEC) {
    gone_.erase(event.tid);
    gone_earlier_.erase(event.tid);
  }
  return next_.consume(event);
}

bool OffCpu::end_wait(Thread& thread) {
  if (!std::exchange(thread.waiting, false)) {
    return true;
  }
  Event wait = *thread.sample;
  phost_sample detail = wait.as<phost_sample>();
  detail.period = now_ns_ - wait.time_ns;
  wait.detail = &detail;
  wait.time_ns = now_ns_;
  return next_.consume(wait);
}

void OffCpu::idle(uint64_t time_ns) {
  if (time_ns != UINT64_MAX) {
    now_ns_ = std::max(now_ns_, time_ns);
  }
  next_.idle(time_ns);
}

void OffCpu::finish() {
  for (auto& [tid, thread] : threads_) {
    end_wait(thread);
  }
  next_.finish();
}

}  // namespace phost
