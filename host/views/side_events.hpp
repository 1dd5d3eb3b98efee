// The events beside the samples, as `perf script --show-task-events` and the like print them.
#pragma once

#include "cli/options.hpp"
#include "pipeline/event.hpp"
#include "text/buffer.hpp"

namespace phost {

class SideEvents {
 public:
  void define(Options& options);

  [[nodiscard]] bool shows(uint32_t kind) const { return (kinds_ >> kind & 1) != 0; }
  [[nodiscard]] bool any() const { return kinds_ != 0; }
  // The rest of the line, after the thread and the time.
  static void put(TextBuffer& out, const Event& event);

 private:
  uint32_t kinds_ = 0;  // a bit for each
};

}  // namespace phost
