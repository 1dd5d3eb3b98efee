// Events in tracefs that last for one run.
#pragma once

#include "events/event_file.hpp"

namespace phost::probe {

// Its group's name holds a number, and its owner locks the byte with that number in the event
// file. The kernel drops the lock however the owner ends, and every namespace sees the same locks.
// So an event whose byte is free has been left behind, and anyone may remove it.
class PrivateEvent {
 public:
  PrivateEvent(const Context& context, Event event);
  PrivateEvent(const PrivateEvent&) = delete;
  PrivateEvent& operator=(const PrivateEvent&) = delete;
  ~PrivateEvent();

  [[nodiscard]] const std::string& group() const { return group_; }

  static bool is_private(std::string_view group);
  // Removes those that were left behind, if this user may.
  static void sweep();

 private:
  EventFile file_;
  std::string group_;
  std::string name_;
};

}  // namespace phost::probe
