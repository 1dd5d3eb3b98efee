// What receives a trace once entries and exits are paired.
#pragma once

#include "pipeline/event.hpp"
#include "syscalls/call.hpp"

namespace phost {

// Valid during one call into a view.
struct TracedCall {
  const Event& entry;
  const Event* exit;  // null if it has not returned, or never will
  Call call;
  bool was_shown_blocked;

  [[nodiscard]] uint64_t duration_ns() const {
    return exit != nullptr && exit->time_ns > entry.time_ns ? exit->time_ns - entry.time_ns : 0;
  }
  // Who made it. An exec gives the thread a new name, and perhaps a new id.
  [[nodiscard]] const Event& thread() const { return exit != nullptr ? *exit : entry; }
};

class TraceView {
 public:
  virtual ~TraceView() = default;

  // A call that is still in progress. `call` follows when it ends.
  virtual void blocked(const TracedCall& /*call*/) {}
  virtual void call(const TracedCall& call) = 0;
  // A sample, signal, status, loss or syscall totals.
  virtual void event(const Event& event) = 0;
  virtual void flush() {}
};

}  // namespace phost
