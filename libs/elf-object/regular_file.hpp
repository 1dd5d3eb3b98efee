// Opening files whose names come from a traced process.
#pragma once

#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost::elf {

// Opens a regular file for reading, and never a FIFO or a device. With a `root_fd`, the path and
// its symbolic links stay inside that directory. `flags` may hold O_NOFOLLOW.
Descriptor open_regular(const std::string& path, int root_fd = -1, int flags = 0);

// Fills the buffer from an offset in a file. False if the file ends first.
bool read_at(int fd, uint64_t offset, void* buffer, size_t size);

}  // namespace phost::elf
