// Recovering the calls that a full branch record has overwritten.
#pragma once

#include <phost/stack.h>

#include <span>
#include <unordered_map>
#include <vector>

namespace phost::unwind {

// The record is a ring, so the call at depth d lies in slot d modulo its capacity. If a thread's
// previous stack has the sample's oldest call in the same slot, what lay beyond it there probably
// still does. It is a guess: the thread may have come back to that call by another way.
class Stitcher {
 public:
  // The sample's calls and then the older ones, newest first and at most `limit`. Valid until the
  // next call. `whole` says that the sample's own calls reach the outermost frame.
  std::span<const phost_branch> stitch(int32_t tid, const phost_stack_sample& sample, bool whole,
                                       size_t limit);

 private:
  struct History {
    std::vector<phost_branch> calls;
    uint64_t newest_slot = 0;
  };

  std::unordered_map<int32_t, History> threads_;
  std::unordered_map<int32_t, History> idle_threads_;
};

}  // namespace phost::unwind
