#include "ring.hpp"

#include <linux/bpf.h>
#include <sys/epoll.h>

namespace phost::bpf {

Ring::Ring(int fd, size_t size)
    : size_(size),
      page_size_(getpagesize()),
      consumer_(page_size_, PROT_READ | PROT_WRITE, MAP_SHARED, fd),
      producer_(page_size_ + 2 * size, PROT_READ, MAP_SHARED, fd, static_cast<off_t>(page_size_)),
      wake_(epoll_create1(EPOLL_CLOEXEC)) {
  epoll_event on_edge{.events = EPOLLIN | EPOLLET};
  if (!wake_ || epoll_ctl(wake_.get(), EPOLL_CTL_ADD, fd, &on_edge) != 0) {
    throw os_error("cannot watch the BPF ring");
  }
}

void Ring::clear_wake() const {
  epoll_event ignored{};
  epoll_wait(wake_.get(), &ignored, 1, 0);
}

void Ring::release() {
  released_ = position_;
  __atomic_store_n(reinterpret_cast<uint64_t*>(consumer_.data()), position_, __ATOMIC_RELEASE);
  end_ = __atomic_load_n(reinterpret_cast<const uint64_t*>(producer_.data()), __ATOMIC_ACQUIRE);
}

std::optional<Bytes> Ring::take() {
  while (!exhausted()) {
    const uint8_t* header = producer_.data() + page_size_ + (position_ & (size_ - 1));
    const uint32_t word =
        __atomic_load_n(reinterpret_cast<const uint32_t*>(header), __ATOMIC_ACQUIRE);
    if ((word & BPF_RINGBUF_BUSY_BIT) != 0) {
      break;
    }
    const uint32_t length = word & ~uint32_t{BPF_RINGBUF_DISCARD_BIT};
    position_ += padded(BPF_RINGBUF_HDR_SZ + length);
    if ((word & BPF_RINGBUF_DISCARD_BIT) == 0) {
      return Bytes(header + BPF_RINGBUF_HDR_SZ, length);
    }
  }
  return std::nullopt;
}

}  // namespace phost::bpf
