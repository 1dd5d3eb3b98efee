// Text on its way to an output, written in large pieces.
#pragma once

#include "text/buffer.hpp"
#include "text/output.hpp"

namespace phost {

class BufferedOutput : public TextBuffer {
 public:
  explicit BufferedOutput(const Output& output) : output_(output) {}

  // Call it between records.
  void flush_if_full() {
    // Small enough to stay in the processor's cache while the kernel copies it.
    constexpr size_t piece = size_t{128} << 10;
    if (size() >= piece) {
      flush();
    }
  }
  void flush() {
    output_.write(view());
    clear();
  }

 private:
  const Output& output_;
};

}  // namespace phost
