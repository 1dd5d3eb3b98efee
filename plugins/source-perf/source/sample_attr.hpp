// What the kernel is asked to put in each record.
#pragma once

#include <linux/perf_event.h>
#include <phost/draft/source.h>

namespace phost::perf {

perf_event_attr sample_attr(const phost_sample_request& request, const phost_abi* abi);

// Events that take no samples, and only report changes to processes or context switches.
perf_event_attr change_tracker_attr();
perf_event_attr switch_tracker_attr();

}  // namespace phost::perf
