// Probes that an event's name defines, and that last for one run.
#pragma once

#include <phost/draft/probes.h>

#include <optional>
#include <phost/cxx/plugin.hpp>

#include "event_type.hpp"
#include "kernel/tracefs.hpp"

namespace phost::perf {

// Outlives the perf events of what it selects.
class ProbeFinder {
 public:
  // `flags` holds PHOST_PROBE_* bits.
  ProbeFinder(const phost_host& host, std::string sysfs, uint32_t flags)
      : host_(host), sysfs_(std::move(sysfs)), flags_(flags) {}

  // probe:DEFINITION, probe_OBJECT:DEFINITION or sdt_PROVIDER:MARKER.
  static bool names_probe(std::string_view text);

  // Gives the type its sites, or else returns a tracepoint that stands for it. Labels it too.
  // `program` is the workload's executable, or null.
  std::optional<TracepointName> select(const TracepointName& name, const char* program,
                                       EventType& type);

 private:
  const phost_host& host_;
  std::string sysfs_;
  uint32_t flags_;
  std::unique_ptr<Instance<phost_probes>> probes_;
};

}  // namespace phost::perf
