// Storage for one batch of events.
#pragma once

#include <phost/draft/event.h>

#include <memory>
#include <phost/cxx/reader.hpp>
#include <vector>

namespace phost::perf {

// Holds events and what they point to until clear(), which keeps the memory for the next batch.
class EventBuffer {
 public:
  // Appends an event that is zero but for its size, its kind and a cpu of -1.
  phost_event& add(uint32_t kind) {
    auto& event = make<phost_event>();
    event.kind = kind;
    event.cpu = -1;
    events_.push_back(&event);
    return event;
  }

  // A zeroed ABI struct with its size filled in.
  template <class Struct>
  Struct& make() {
    auto* value = new (allocate(sizeof(Struct))) Struct{};
    value->size = sizeof(Struct);
    return *value;
  }

  // Uninitialized, and aligned to 8 bytes.
  template <class Element>
  Element* array(size_t count) {
    return static_cast<Element*>(allocate(count * sizeof(Element)));
  }

  // For a record that will not stay where it is, such as one that wraps around a ring's end.
  Bytes copy(Bytes bytes);

  [[nodiscard]] std::vector<phost_event*>& events() { return events_; }
  void clear();

 private:
  void* allocate(size_t size) {
    size = padded(size);
    if (size > free_.size()) {
      take_block(size);
    }
    void* start = free_.data();
    free_ = free_.subspan(size);
    return start;
  }
  void take_block(size_t least);

  struct Block {
    std::unique_ptr<uint8_t[]> bytes;
    size_t size;
  };
  std::vector<Block> blocks_;
  size_t blocks_used_ = 0;
  std::span<uint8_t> free_;
  std::vector<phost_event*> events_;
};

}  // namespace phost::perf
