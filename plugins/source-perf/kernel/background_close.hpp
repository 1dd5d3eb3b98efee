// Closing without waiting.
#pragma once

#include <phost/cxx/descriptor.hpp>
#include <vector>

namespace phost::perf {

// The last close of a tracepoint's or a probe's event waits for RCU, for tens of milliseconds, and
// such closes take turns. This leaves them to a kernel worker, which starts at once and needs
// nothing more from this process. Where io_uring is not allowed, it closes them itself.
void close_in_background(std::vector<Descriptor> descriptors);

}  // namespace phost::perf
