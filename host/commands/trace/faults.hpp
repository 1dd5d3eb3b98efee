// Page faults among a trace's samples.
#pragma once

#include <phost/draft/event.h>

#include <string_view>

namespace phost {

constexpr std::string_view major_fault = "majfault";
constexpr std::string_view minor_fault = "minfault";

// One of the two, or nothing for any other event.
inline std::string_view fault_kind(const phost_event_type& type) {
  const std::string_view name = type.name;
  if (name.starts_with("major-faults")) {
    return major_fault;
  }
  return name.starts_with("minor-faults") ? minor_fault : "";
}

}  // namespace phost
