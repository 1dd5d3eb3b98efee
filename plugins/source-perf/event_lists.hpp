// The events of this machine, class by class.
#pragma once

#include <phost/cxx/event_list.hpp>

namespace phost::perf {

// These two try each event, and leave out those that the processor lacks.
void list_hardware(const phost_host& host, phost_event_sink& sink);
void list_caches(const phost_host& host, phost_event_sink& sink);

void list_software(const phost_host& host, phost_event_sink& sink);
void list_tool_events(const phost_host& host, phost_event_sink& sink);
void list_pmu_events(const phost_host& host, phost_event_sink& sink);
void list_sensors(const phost_host& host, phost_event_sink& sink);
void list_tracepoints(const phost_host& host, phost_event_sink& sink);

}  // namespace phost::perf
