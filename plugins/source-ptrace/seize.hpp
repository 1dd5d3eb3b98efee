// Becoming the tracer of a target's threads.
#pragma once

#include <procfs/tasks.hpp>

namespace phost::tracing {

// Each thread will stop once. With `filtered`, the workload is about to install a seccomp filter.
// Throws, with a remedy, if a thread may not be traced.
std::vector<procfs::Thread> seize(const phost_target& target, bool filtered);

}  // namespace phost::tracing
