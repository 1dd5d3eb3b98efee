// The events whose names and numbers are the same on every machine.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace phost::perf {

// Sets the type and config of a hardware, software, cache or raw ("r1a8") event. Returns false if
// the name is none of these.
bool select_generic_event(std::string_view name, perf_event_attr& attr);

struct GenericName {
  std::string name;
  std::string alias;  // or ""
};
// Every event of PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE or PERF_TYPE_HW_CACHE.
std::vector<GenericName> generic_names(uint32_t type);

// ADDRESS[/LENGTH][:ACCESS][:MODIFIERS], which follows "mem:". Returns the modifiers.
std::string_view select_breakpoint(std::string_view text, perf_event_attr& attr);

// Whether the processor's own PMU counts it under a generic number.
inline bool is_generic_hardware(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
}

}  // namespace phost::perf
