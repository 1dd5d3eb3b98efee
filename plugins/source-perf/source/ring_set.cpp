#include "ring_set.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <phost/cxx/source.hpp>

namespace phost::perf {
namespace {

// Few enough that a round's events stay in the processor's cache.
constexpr size_t records_per_round = 2048;

bool shrink(RingSet::Wish& wish) {
  const bool can = !wish.cpus.empty() && wish.size > wish.least_size;
  wish.size /= can ? 2 : 1;
  return can;
}

void watch(const Descriptor& poller, int fd) {
  epoll_event interest = {.events = EPOLLIN};
  if (::epoll_ctl(poller.get(), EPOLL_CTL_ADD, fd, &interest) != 0) {
    throw os_error("cannot watch the event buffers");
  }
}

}  // namespace

RingSet::RingSet(Wish changes, Wish samples)
    : change_rings_(changes.cpus.size()),
      poller_(::epoll_create1(EPOLL_CLOEXEC)),
      backlog_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  for (;;) {
    try {
      map(changes, samples);
      break;
    } catch (const Error& error) {
      rings_.clear();
      // Only a failure to open an event has a remedy already, and size is not its cause.
      if (!error.remedy().empty()) {
        throw;
      }
      if (const bool shrunk = shrink(changes); !shrink(samples) && !shrunk) {
        throw error.context("cannot lock memory for the event buffers")
            .with_remedy("raise `ulimit -l` or kernel.perf_event_mlock_kb, or lower -m");
      }
    }
  }
  watch(poller_, backlog_.get());
  for (const Ring& ring : rings_) {
    watch(poller_, ring.fd());
  }
}

void RingSet::map(const Wish& changes, const Wish& samples) {
  for (const int32_t cpu : changes.cpus) {
    rings_.emplace_back(cpu, changes.size, 1);
  }
  for (const int32_t cpu : samples.cpus) {
    rings_.emplace_back(cpu, samples.size, samples.size / 8);
  }
}

int RingSet::ring_fd(Channel channel, int32_t cpu) const {
  const auto first = rings_.begin() + (channel == Channel::samples ? change_rings_ : 0);
  return std::ranges::find(first, rings_.end(), cpu, &Ring::cpu)->fd();
}

void RingSet::release() {
  for (Ring& ring : rings_) {
    ring.release();
  }
}

void RingSet::wait(uint32_t wait_ms) const {
  pollfd interest = {.fd = poller_.get(), .events = POLLIN};
  ::poll(&interest, 1, static_cast<int>(std::min<uint32_t>(wait_ms, INT32_MAX)));
}

void RingSet::begin(const RecordDecoder& decoder, EventBuffer& spare) {
  decoder_ = &decoder;
  spare_ = &spare;
  allowance_ = records_per_round;
  // A record after this moment could depend on one that its ring does not show yet.
  present_ns_ = monotonic_ns();
  fronts_.clear();
  for (size_t ring = 0; ring < rings_.size(); ++ring) {
    rings_[ring].refresh();
    queue_front(ring);
  }
}

void RingSet::queue_front(size_t ring) {
  if (const Bytes bytes = rings_[ring].front(*spare_); !bytes.empty()) {
    fronts_.push_back({decoder_->time_of(bytes), ring, bytes});
    std::ranges::push_heap(fronts_, std::greater());
  }
}

void RingSet::signal_backlog(bool backlogged) {
  eventfd_t count = 0;
  if (backlogged && !backlogged_) {
    ::eventfd_write(backlog_.get(), 1);
  } else if (!backlogged && backlogged_) {
    ::eventfd_read(backlog_.get(), &count);
  }
  backlogged_ = backlogged;
}

bool RingSet::next(Record& record) {
  const uint64_t oldest = fronts_.empty() ? UINT64_MAX : fronts_.front().time_ns;
  horizon_ns_ = std::max(horizon_ns_, std::min(oldest, present_ns_));
  if (oldest > present_ns_ || allowance_ == 0) {
    signal_backlog(!fronts_.empty());
    return false;
  }
  std::ranges::pop_heap(fronts_, std::greater());
  const Front front = fronts_.back();
  fronts_.pop_back();
  rings_[front.ring].pop(front.bytes);
  allowance_ = rings_[front.ring].wants_release() ? 0 : allowance_ - 1;
  queue_front(front.ring);
  record = {front.bytes, horizon_ns_,
            front.ring < change_rings_ ? Channel::changes : Channel::samples};
  return true;
}

}  // namespace phost::perf
