// The part of a line that names its thread.
#pragma once

#include "pipeline/event.hpp"
#include "text/buffer.hpp"

namespace phost {

// Runs of lines come from one thread, so the last label is kept.
class ThreadLabel {
 public:
  // `render` writes the label to an empty buffer.
  template <class Render>
  void put(TextBuffer& out, const Event& event, Render render) {
    if (text_.empty() || event.tid != tid_ || event.pid != pid_ ||
        std::memcmp(event.comm, comm_, sizeof comm_) != 0) {
      pid_ = event.pid;
      tid_ = event.tid;
      std::memcpy(comm_, event.comm, sizeof comm_);
      text_.clear();
      render(text_);
    }
    out.put(text_.view());
  }

 private:
  TextBuffer text_;
  int32_t pid_ = 0;
  int32_t tid_ = 0;
  char comm_[sizeof(phost_event::comm)] = {};
};

}  // namespace phost
