// The event types of a recording.
#pragma once

#include <phost/draft/event.h>

#include <optional>

#include "format/extension.hpp"
#include "format/header.hpp"
#include "format/tracing_data.hpp"
#include "tracepoint-format/tracepoint_format.hpp"

namespace phost::file {

// Where a raw_syscalls payload keeps the number. The arguments or the result follow it.
struct SyscallLayout {
  uint32_t offset = 8;
  Encoding encoding;
};

// What a format says, worked out once for all the events that share it.
struct Tracepoint {
  Tracepoint(const TracepointText& text, Encoding payloads);

  std::string name;
  std::optional<tracepoint::Format> format;  // empty if it is malformed
  extension::Role role = extension::Role::plain;
  SyscallLayout syscall;
};

struct EventType : phost_event_type {
  // `tracepoint` is null, or outlives the type.
  EventType(const EventEntry& event, const Tracepoint* tracepoint);
  EventType(const EventType&) = delete;
  EventType& operator=(const EventType&) = delete;

  perf_event_attr host_attr;
  std::string own_name;
  extension::Role role = extension::Role::plain;
  SyscallLayout syscall;
};

}  // namespace phost::file
