// Puts the pieces of a stack together when their event arrives.
#pragma once

#include <phost/arch.h>
#include <phost/stack.h>

#include <array>
#include <deque>
#include <vector>

#include "bpf/shared.h"

namespace phost::bpf {

// A stack that came as one piece stays in the ring. Only larger ones, those with holes and those
// that a batch ends in the middle of are copied.
class StackPieces {
 public:
  // The piece's bytes follow it.
  void add(const piece& added);
  // Valid until the next batch.
  phost_stack_sample& claim(const record& event, const phost_abi& native);
  // Call before the ring's records are freed. `latest_ns` is the time of the last event read.
  void begin_batch(uint64_t now_ns, uint64_t latest_ns);

 private:
  struct Waiting {
    int32_t owner;
    uint8_t lane;
    const piece* header;
    std::vector<uint64_t> copy;  // what `header` points to, once it has left the ring
    uint64_t copied_ns;

    [[nodiscard]] bool is_for(const record& event) const {
      return lane == event.lane && owner == owner_of(event.lane, event.tid, event.cpu);
    }
  };
  struct Stack {
    phost_stack_sample sample;
    phost_registers registers;
    std::array<phost_memory, 2> memory;
  };

  phost_memory join(const record& event, uint8_t kind);

  std::vector<Waiting> waiting_;
  std::deque<Stack> stacks_;  // reused from batch to batch
  size_t stack_count_ = 0;
  std::vector<std::vector<uint64_t>> copies_;  // that this batch's stacks point into
};

}  // namespace phost::bpf
