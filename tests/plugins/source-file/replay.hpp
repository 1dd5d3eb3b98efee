// Reading a recording through the ABI, with each event as one line of text.
#pragma once

#include <phost/draft/source.h>

#include <functional>
#include <string>
#include <vector>

namespace phost::test {

struct Replay {
  std::vector<std::string> types;  // its name, kind, unwinder and leader, and whether it has fields
  std::vector<std::string> events;
  size_t samples = 0;
  bool in_order = true;
  std::string error;
};

constexpr uint32_t every_feed = PHOST_FEED_SYSCALLS | PHOST_FEED_SIGNALS | PHOST_FEED_STATUS;

Replay replay(const std::string& path, uint32_t feeds = 0,
              const std::function<void(const phost_event&)>& visit = {});

// Everything that the event says, with long arrays as a length and a checksum.
std::string text_of(const phost_event& event);

}  // namespace phost::test
