// One processor's buffer of perf_event records.
#pragma once

#include <phost/cxx/descriptor.hpp>

#include "perf-records/record_decoder.hpp"

namespace phost::perf {

// A ring belongs to an idle event on phost's own thread, and the real events are redirected to it.
// It thus outlives every traced thread, and its descriptor never hangs up.
class Ring {
 public:
  // `size` is a power of two, of a page or more. The descriptor becomes readable each time that
  // `wake_bytes` more are written.
  Ring(int32_t cpu, size_t size, uint32_t wake_bytes);

  [[nodiscard]] int32_t cpu() const { return cpu_; }
  [[nodiscard]] int fd() const { return owner_.get(); }

  // Gives the kernel the space of the records that were popped.
  void release();
  // Takes note of the records that are complete now.
  void refresh();
  // The oldest of them, or nothing. It stays in place until `release`, unless it wraps around the
  // ring's end: then it is joined in `spare`.
  Bytes front(EventBuffer& spare) const;
  void pop(Bytes record) { position_ += record.size(); }
  // Whether so much is popped and not yet released that the kernel could run short.
  [[nodiscard]] bool wants_release() const { return position_ - released_ >= data_.size() / 4; }

 private:
  [[nodiscard]] perf_event_mmap_page& control() const {
    return *reinterpret_cast<perf_event_mmap_page*>(memory_.data());
  }

  int32_t cpu_;
  Descriptor owner_;
  MemoryMap memory_;
  Bytes data_;
  uint64_t released_ = 0;
  uint64_t position_ = 0;
  uint64_t head_ = 0;
};

}  // namespace phost::perf
