// Carries events from the draining thread to the output thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <phost/cxx/descriptor.hpp>
#include <vector>

#include "pipeline/event.hpp"

namespace phost {

// Events travel in blocks, so that the threads meet once for thousands of them. The kernel's
// buffers must be emptied however slow the output is, so blocks beyond the memory limit go to an
// unlinked private file. Beyond that file's limit, or if it cannot be written, the producer waits:
// the queue itself never drops an event.
class Queue {
 public:
  struct Limits {
    size_t memory;
    uint64_t spill;
  };
  explicit Queue(Limits limits) : limits_(limits) {}

  // Producer.
  void push(const Event& event);
  // Hands over what has been pushed, which is every event before `horizon_ns`.
  void flush(uint64_t horizon_ns);
  void close();

  // Consumer. Feeds the sink until the queue is closed and empty, or the sink wants no more.
  void feed(Sink& sink);
  // From here on, what is pushed is thrown away.
  void abandon();

 private:
  struct Block {
    std::unique_ptr<uint8_t[]> bytes;  // null while it is in the file
    size_t capacity = 0;
    size_t size = 0;
    off_t file_offset = 0;
    uint64_t horizon_ns = 0;
  };

  Block fresh_block(size_t capacity);
  bool spill(Block& block);
  void read_back(Block& block);
  bool pop(Block& block);

  Limits limits_;
  Block filling_;
  Descriptor file_;
  off_t file_end_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Block> blocks_;
  std::vector<Block> spare_;
  size_t in_memory_ = 0;
  uint64_t in_file_ = 0;
  bool closed_ = false;
  bool abandoned_ = false;
};

}  // namespace phost
