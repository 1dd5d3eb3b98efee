// The rings of all processors, merged by time.
#pragma once

#include <span>

#include "ring.hpp"

namespace phost::perf {

// Changes to processes have rings of their own, so that a flood of samples cannot push them out
// and each can wake the reader, which a sample must not.
enum class Channel : uint8_t { changes, samples };

class RingSet {
 public:
  struct Wish {
    std::vector<int32_t> cpus;  // none, for a channel that is not used
    size_t size;                // for each
    size_t least_size;
  };

  struct Record {
    Bytes bytes;
    uint64_t time_ns;
    Channel channel;
  };

  // Shrinks the rings evenly until this user may lock them all.
  RingSet(Wish changes, Wish samples);

  [[nodiscard]] int ring_fd(Channel channel, int32_t cpu) const;
  [[nodiscard]] int wake_fd() const { return poller_.get(); }

  // Ends the last round, whose records are then gone.
  void release();
  void wait(uint32_t wait_ms) const;

  // Starts a round over the records up to the present.
  void begin(const RecordDecoder& decoder, EventBuffer& spare);
  // The next record, or false at the round's end. The kernel stamps a record a moment before it
  // completes it, and an interrupt can come between; such a record takes the time of the one
  // before.
  bool next(Record& record);
  // After a round: no later record will be older than this.
  [[nodiscard]] uint64_t horizon_ns() const { return horizon_ns_; }
  [[nodiscard]] bool exhausted() const { return fronts_.empty(); }

 private:
  struct Front {
    uint64_t time_ns;
    size_t ring;
    Bytes bytes;
    auto operator<=>(const Front& other) const {
      return std::pair(time_ns, ring) <=> std::pair(other.time_ns, other.ring);
    }
    bool operator==(const Front& other) const { return ring == other.ring; }
  };

  void map(const Wish& changes, const Wish& samples);
  void queue_front(size_t ring);
  void signal_backlog(bool backlogged);

  std::vector<Ring> rings_;  // those for changes first
  size_t change_rings_;
  Descriptor poller_;
  Descriptor backlog_;  // an eventfd, readable while a round has left records behind
  bool backlogged_ = false;
  const RecordDecoder* decoder_ = nullptr;
  EventBuffer* spare_ = nullptr;
  std::vector<Front> fronts_;  // a heap, with the oldest on top
  uint64_t present_ns_ = 0;
  uint64_t horizon_ns_ = 0;
  size_t allowance_ = 0;  // how many more records this round may give
};

}  // namespace phost::perf
