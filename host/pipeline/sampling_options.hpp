// What a profiling command samples, and how often.
#pragma once

#include "pipeline/event_options.hpp"

namespace phost {

// Must outlive the pipeline.
struct SamplingOptions {
  explicit SamplingOptions(const phost_host& host) : events(host) {}

  // -e, --filter, -F, -c and -m.
  void define(Options& options);
  // Throws if they contradict each other.
  void check() const;
  // The events that were named, or else the default one.
  EventTypes parse(const phost_target& target);

  EventOptions events;
  phost_event_spec spec = sized<phost_event_spec>();
  uint64_t buffer_bytes = 0;
};

}  // namespace phost
