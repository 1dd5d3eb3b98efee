#include "background_close.hpp"

#include <linux/io_uring.h>
#include <sys/syscall.h>

namespace phost::perf {

// An io_uring holds the files that are registered with it, and is torn down asynchronously.
void close_in_background(std::vector<Descriptor> descriptors) {
  if (descriptors.empty()) {
    return;
  }
  std::vector<int> numbers;
  numbers.reserve(descriptors.size());
  for (const Descriptor& descriptor : descriptors) {
    numbers.push_back(descriptor.get());
  }
  io_uring_params parameters{};
  const Descriptor holder(static_cast<int>(::syscall(SYS_io_uring_setup, 1, &parameters)));
  if (holder) {
    ::syscall(SYS_io_uring_register, holder.get(), IORING_REGISTER_FILES, numbers.data(),
              numbers.size());
  }
  descriptors.clear();
}

}  // namespace phost::perf
