// The reading end of a BPF ring buffer.
#pragma once

#include <optional>
#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/reader.hpp>

namespace phost::bpf {

// libbpf's reader frees each record when its callback returns. This one keeps a whole batch in
// place, so that stacks are unwound where the kernel wrote them.
class Ring {
 public:
  Ring(int fd, size_t size);

  // Readable after a forced wake-up, and not merely because the ring holds records.
  [[nodiscard]] int wake_fd() const { return wake_.get(); }
  void clear_wake() const;

  // Frees the records that have been taken, and looks for new ones.
  void release();
  // The next record, if one was complete at the last release.
  std::optional<Bytes> take();
  // Whether every record that had been begun at the last release has been taken.
  [[nodiscard]] bool exhausted() const { return position_ == end_; }
  [[nodiscard]] uint64_t bytes_taken() const { return position_ - released_; }

 private:
  size_t size_;
  size_t page_size_;
  MemoryMap consumer_;
  MemoryMap producer_;  // a page for the position, then the data twice over
  Descriptor wake_;
  uint64_t released_ = 0;
  uint64_t position_ = 0;
  uint64_t end_ = 0;
};

}  // namespace phost::bpf
