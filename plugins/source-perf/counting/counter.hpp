// One thing that is counted.
#pragma once

#include <phost/draft/counters.h>

#include "events/event_type.hpp"
#include "gauge.hpp"

namespace phost::perf {

// A perf event if it has a type, and otherwise a gauge.
struct Counter : phost_counter {
  std::unique_ptr<EventType> type;
  bool follows = false;  // it is in the group of the counter before it
  Gauge gauge;
};

}  // namespace phost::perf
