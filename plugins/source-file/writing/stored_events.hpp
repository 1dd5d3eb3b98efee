// How event types appear in a recording.
#pragma once

#include <phost/draft/recorder.h>

#include <unordered_map>

#include "format/extension.hpp"
#include "format/header.hpp"
#include "format/tracing_data.hpp"

namespace phost::file {

struct StoredEvent {
  perf_event_attr attr;
  uint64_t id;
  bool made_up_payload;  // its type has no format, so its samples get the fields of a bare probe

  [[nodiscard]] bool has(uint64_t fields) const { return (attr.sample_type & fields) != 0; }
  [[nodiscard]] bool has_branch_calls() const {
    return (attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
  }
};

// The attrs that are stored describe the samples as phost writes them, whatever the kernel was
// asked for. Probes and syscalls become tracepoints.
class StoredEvents {
 public:
  explicit StoredEvents(const phost_recorder_options& options);

  // With the events, their groups and their formats.
  [[nodiscard]] const Header& header() const { return header_; }

  // Records that are no samples belong to this one.
  [[nodiscard]] const StoredEvent& first() const { return events_.front(); }
  // Each throws if the options did not announce it.
  [[nodiscard]] const StoredEvent& of(const phost_event_type* type) const;
  [[nodiscard]] const StoredEvent& syscall(uint32_t event_kind) const;

 private:
  void add_type(const phost_sample_request& request);
  void add_syscall(extension::Role role, const char* name, std::string_view fields,
                   phost_stack_request stack);
  uint64_t add_format(std::string_view full_name, std::string_view after_id);
  StoredEvent& add(perf_event_attr attr, const std::string& name, phost_stack_request stack,
                   extension::Role role);
  void add_groups();

  const phost_recorder_options& options_;
  Header header_;
  TracingData tracing_data_;
  std::deque<StoredEvent> events_;
  std::unordered_map<const phost_event_type*, const StoredEvent*> by_type_;
  uint64_t next_format_id_ = 1;
};

}  // namespace phost::file
