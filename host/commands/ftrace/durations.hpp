// A running summary of how long calls took.
#pragma once

#include <algorithm>
#include <cstdint>

namespace phost {

struct Durations {
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t min_ns = UINT64_MAX;
  uint64_t max_ns = 0;

  void add(uint64_t nanoseconds) {
    ++count;
    total_ns += nanoseconds;
    min_ns = std::min(min_ns, nanoseconds);
    max_ns = std::max(max_ns, nanoseconds);
  }
  [[nodiscard]] uint64_t average_ns() const { return (total_ns + count / 2) / count; }
};

}  // namespace phost
