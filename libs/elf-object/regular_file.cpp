#include "regular_file.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace phost::elf {
namespace {

Descriptor open_handle(const std::string& path, int root_fd, int flags) {
  flags |= O_PATH | O_CLOEXEC;
  if (root_fd < 0) {
    return Descriptor(::open(path.c_str(), flags));
  }
  const open_how how = {.flags = static_cast<uint64_t>(flags), .resolve = RESOLVE_IN_ROOT};
  return Descriptor(
      static_cast<int>(syscall(SYS_openat2, root_fd, path.c_str(), &how, sizeof how)));
}

}  // namespace

Descriptor open_regular(const std::string& path, int root_fd, int flags) {
  // O_PATH runs no driver's open and waits for no writer, and the file cannot be swapped after it.
  const Descriptor handle = open_handle(path, root_fd, flags);
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {};
  }
  const std::string link = "/proc/self/fd/" + std::to_string(handle.get());
  return Descriptor(::open(link.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool read_at(int fd, uint64_t offset, void* buffer, size_t size) {
  auto* next = static_cast<uint8_t*>(buffer);
  while (size > 0) {
    const ssize_t got = pread(fd, next, size, static_cast<off_t>(offset));
    if (got > 0) {
      next += got;
      offset += got;
      size -= got;
    } else if (got == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace phost::elf
