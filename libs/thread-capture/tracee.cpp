#include "tracee.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include <algorithm>

namespace phost::tracing {
namespace {

// With thousands of threads, keeping each one's files open would leave no descriptor to open more.
void close_if_scarce(Descriptor& file) {
  static const rlim_t plenty = [] {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur / 2;
  }();
  if (static_cast<rlim_t>(file.get()) >= plenty) {
    file = {};
  }
}

}  // namespace

std::string Tracee::proc_path(const char* name) const {
  return "/proc/" + std::to_string(tid_) + "/" + name;
}

size_t Tracee::read_memory(uint64_t address, std::span<uint8_t> into) const {
  const iovec local{into.data(), into.size()};
  const iovec remote{reinterpret_cast<void*>(address), into.size()};
  return std::max<ssize_t>(process_vm_readv(tid_, &local, 1, &remote, 1, 0), 0);
}

size_t Tracee::read_descriptor_link(int32_t fd, std::span<uint8_t> into) {
  if (!descriptors_) {
    descriptors_ = Descriptor(open(proc_path("fd").c_str(), O_PATH | O_DIRECTORY));
  }
  const ssize_t length = readlinkat(descriptors_.get(), std::to_string(fd).c_str(),
                                    reinterpret_cast<char*>(into.data()), into.size());
  close_if_scarce(descriptors_);
  return std::max<ssize_t>(length, 0);
}

bool Tracee::refresh_comm() {
  if (!comm_file_) {
    comm_file_ = Descriptor(open(proc_path("comm").c_str(), O_RDONLY));
  }
  Comm current{};
  const ssize_t length = pread(comm_file_.get(), current.data(), current.size(), 0);
  close_if_scarce(comm_file_);
  if (length <= 0) {
    return false;
  }
  current[length - 1] = '\0';  // the newline
  return std::exchange(comm_, current) != current;
}

}  // namespace phost::tracing
