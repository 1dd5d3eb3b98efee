// What an event type's attributes say about its samples.
#pragma once

#include <phost/event.h>

namespace phost {

struct EventTraits {
  explicit EventTraits(const phost_event_type& type);

  enum class Family : uint8_t { hardware, software, tracepoint, raw };

  Family family;
  bool has_time;
  bool has_cpu;
  bool has_address;
  bool has_branches;     // of any kind
  bool has_branch_list;  // as opposed to a call stack
  bool is_off_cpu;       // a sample ends a wait, and its period is how long that took
  bool counts_time;      // a period is in nanoseconds
  uint64_t interval_ns;  // between samples that are taken by frequency, or 0
};

}  // namespace phost
