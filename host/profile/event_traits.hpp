// What an event type's attributes say about its samples.
#pragma once

#include <phost/draft/event.h>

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

// Whether the types of two recordings count the same thing, as "cycles" and "cycles:u" do.
bool count_the_same(const phost_event_type& one, const phost_event_type& other);

}  // namespace phost
