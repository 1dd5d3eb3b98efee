// The memory in which the tracing process hands events to phost.
#pragma once

#include <phost/draft/event.h>

#include <phost/cxx/error.hpp>
#include <phost/cxx/reader.hpp>
#include <utility>

namespace phost::tracing {

// It is shared before the fork, so pointers into it mean the same in both processes. They take
// turns, and only the pages that a batch reaches take any memory.
class Batch {
 public:
  // How the last order went.
  struct Outcome {
    phost_status status;
    bool finished;
    bool lingers;  // the tracing process has work left after finishing
    uint64_t horizon_ns;
    char cause[512];
    char remedy[512];
  };

  void clear() { used_ = count_ = 0; }

  // Where `size` bytes can be written, aligned to 8. `keep` makes the first of them stay.
  uint8_t* room(size_t size) {
    if (size > sizeof bytes_ - used_ || count_ == std::size(events_)) {
      throw Error(PHOST_FAILED, "a traced process has too many mappings to describe");
    }
    return bytes_ + used_;
  }
  Bytes keep(size_t size) { return {bytes_ + std::exchange(used_, used_ + padded(size)), size}; }
  Bytes copy(Bytes bytes) {
    std::copy(bytes.begin(), bytes.end(), room(bytes.size()));
    return keep(bytes.size());
  }
  template <class Value>
  Value* store(const Value& value) {
    auto* stored = new (room(sizeof value)) Value(value);
    keep(sizeof value);
    return stored;
  }
  phost_event& add(const phost_event& event) {
    phost_event* stored = store(event);
    events_[count_++] = stored;
    return *stored;
  }

  [[nodiscard]] std::span<const phost_event* const> events() const { return {events_, count_}; }
  // Whether it should be handed over now, while it still fits in a cache.
  [[nodiscard]] bool is_large() const { return used_ > 512uz << 10; }

  Outcome outcome;

 private:
  size_t used_;
  size_t count_;
  const phost_event* events_[1uz << 18];
  alignas(8) uint8_t bytes_[64uz << 20];
};

}  // namespace phost::tracing
