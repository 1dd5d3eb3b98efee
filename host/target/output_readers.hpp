// The processes that would turn a whole-system trace into a feedback loop.
#pragma once

#include <cstdint>
#include <vector>

namespace phost {

// Those that read what is written to a descriptor, and in turn what they write: the rest of a
// pipeline, the terminal emulator, a terminal multiplexer or an SSH server.
std::vector<int32_t> output_readers(int fd);

}  // namespace phost
