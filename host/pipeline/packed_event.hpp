// Events as self-contained runs of bytes, which can be moved or written to a file and read back by
// the same process.
#pragma once

#include <vector>

#include "pipeline/event.hpp"

namespace phost {

// A multiple of 8.
size_t packed_size(const Event& event);
// Both take addresses aligned to 8. `unpack` returns the end of the bytes, which `out` points into.
void pack(const Event& event, uint8_t* to);
uint8_t* unpack(uint8_t* from, Event& out);

// A copy that outlives the call to a sink. Assigning again reuses its storage.
class OwnedEvent {
 public:
  OwnedEvent() = default;
  OwnedEvent(OwnedEvent&&) = default;
  OwnedEvent& operator=(OwnedEvent&&) = default;

  void assign(const Event& event);
  const Event& operator*() const { return event_; }
  const Event* operator->() const { return &event_; }

 private:
  std::vector<uint8_t> bytes_;
  Event event_{};
};

}  // namespace phost
