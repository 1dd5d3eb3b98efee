// The cgroups that a user names.
#pragma once

#include <phost/draft/counters.h>

#include <string>
#include <vector>

namespace phost::perf {

// Both are empty for no cgroup.
struct Cgroup {
  std::string name;
  std::string folder;
};

// Never empty: without names, it is the one entry for no cgroup.
std::vector<Cgroup> find_cgroups(const phost_counting& counting);

}  // namespace phost::perf
