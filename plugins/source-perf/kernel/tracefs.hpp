// The running kernel's tracepoints.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace phost::perf {

struct TracepointName {
  std::string system;
  std::string name;
};

// Throws the reason if this user cannot read tracefs. The functions below then find nothing.
void require_tracefs();

// Either part may be a glob.
std::vector<TracepointName> find_tracepoints(const TracepointName& pattern);

// Every tracepoint as SYSTEM:NAME, sorted. Far quicker than a glob, which visits each folder.
std::vector<std::string> tracepoint_names();

std::optional<std::string> read_tracepoint_format(const TracepointName& tracepoint);

}  // namespace phost::perf
