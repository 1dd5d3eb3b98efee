// perf_event_open, and what its failures mean.
#pragma once

#include <linux/perf_event.h>

#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::perf {

// Where an event counts.
struct Place {
  int32_t task = 0;  // a thread, 0 for the calling one, or -1 for all
  int32_t cpu = -1;
  int cgroup = -1;  // the descriptor of a cgroup's directory, which narrows all tasks to its own
};

// Drops from `attr` the features that an older kernel refuses, and raises the limit on
// descriptors if it must. On failure errno says why, and `attr` is as it was.
Descriptor open_event(perf_event_attr& attr, const Place& place, int group = -1);

Error open_failure(const std::string& name, const perf_event_attr& attr, const Place& place,
                   int error);

// An event that never counts, which any user may open, on the clock of live events.
perf_event_attr dummy_attr();

}  // namespace phost::perf
