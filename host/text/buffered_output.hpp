// Text on its way to an output, written in large pieces.
#pragma once

#include <future>

#include "text/buffer.hpp"
#include "text/output.hpp"

namespace phost {

// The kernel takes about as long to store text as a view takes to make it. So another thread writes
// each full piece while the next is filled, and its failure is thrown by the next call.
class BufferedOutput : public TextBuffer {
 public:
  explicit BufferedOutput(const Output& output) : output_(output) {}

  // Call it between records.
  void flush_if_full() {
    constexpr size_t piece = 512uz << 10;
    if (size() >= piece) {
      await_write();
      std::swap<TextBuffer>(*this, full_);
      clear();
      write_ = std::async(std::launch::async, [this] { output_.write(full_.view()); });
    }
  }
  // Returns when all has been written.
  void flush() {
    await_write();
    output_.write(view());
    clear();
  }

 private:
  void await_write() {
    if (write_.valid()) {
      write_.get();
    }
  }

  const Output& output_;
  TextBuffer full_;
  std::future<void> write_;  // last, so that it is waited for before the text goes
};

}  // namespace phost
