// From an event's name to the kernel's numbers for it.
#pragma once

#include <phost/draft/perf_events.h>

#include "event_type.hpp"
#include "pmu.hpp"
#include "probes.hpp"

namespace phost::perf {

using EventTypes = std::vector<std::unique_ptr<EventType>>;

class Resolver {
 public:
  explicit Resolver(const phost_host& host, uint32_t probe_flags = 0);

  // One list for each group that the kernel is to see, its leader first. A glob outside braces
  // gives several, and so does a hardware event on a processor with several kinds of core.
  std::vector<EventTypes> resolve(const GroupText& group, const phost_event_spec& spec);

 private:
  EventTypes resolve_members(const GroupText& group, const phost_event_spec& spec);
  // These take the modifiers out of the event's name.
  EventTypes select(EventText& event, const char* program);
  EventTypes select_counters(const std::string& name, const EventText& event) const;
  EventTypes select_traced(EventText& event, const char* program);

  std::string sysfs_;
  std::string privilege_;  // of events that name none: "user", "kernel" or ""
  ProbeFinder probes_;
};

// Where sysfs is mounted: the setting "perf.sysfs", or /sys.
std::string sysfs_root(const phost_host& host);

}  // namespace phost::perf
