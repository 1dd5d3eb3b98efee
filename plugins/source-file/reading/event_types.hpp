// The event types of a recording.
#pragma once

#include <phost/event.h>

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

struct EventType : phost_event_type {
  perf_event_attr host_attr;
  std::string own_name;
  std::optional<tracepoint::Format> parsed_format;
  extension::Role role = extension::Role::plain;
  SyscallLayout syscall;
};

// Fills in a type, which must stay in place. `tracepoint` is its format, or null. Returns false if
// that is malformed, and the type then prints no fields.
bool describe_type(const EventEntry& event, const TracepointText* tracepoint, Encoding payloads,
                   EventType& type);

}  // namespace phost::file
