#include "stitcher.hpp"

#include <algorithm>
#include <utility>

namespace phost::unwind {
namespace {

constexpr size_t remembered_threads = 8192;

}  // namespace

std::span<const phost_branch> Stitcher::stitch(int32_t tid, const phost_stack_sample& sample,
                                               bool whole, size_t limit) {
  const std::span calls(sample.branches, sample.branch_count);
  const uint64_t capacity = sample.branch_capacity;
  if (calls.empty() || calls.size() > capacity || sample.branch_index < 0) {
    return calls;
  }
  // Nothing tells an unwinder that a thread has ended, so those that fall silent are forgotten.
  if (threads_.size() == remembered_threads) {
    idle_threads_ = std::exchange(threads_, {});
  }
  threads_.insert(idle_threads_.extract(tid));
  History& history = threads_[tid];

  const uint64_t newest_slot = static_cast<uint64_t>(sample.branch_index) % capacity;
  const uint64_t oldest_slot = (newest_slot + capacity - (calls.size() - 1)) % capacity;
  size_t older = history.calls.size();
  // Recursion can match at several depths. The innermost needs the fewest returns to explain it.
  for (size_t position = (history.newest_slot + capacity - oldest_slot) % capacity;
       !whole && position < history.calls.size(); position += capacity) {
    const phost_branch& earlier = history.calls[position];
    if (earlier.from == calls.back().from && earlier.to == calls.back().to) {
      older = position + 1;
      break;
    }
  }

  history.calls.erase(history.calls.begin(), history.calls.begin() + static_cast<ptrdiff_t>(older));
  history.calls.insert(history.calls.begin(), calls.begin(), calls.end());
  history.calls.resize(std::min(history.calls.size(), limit));
  history.newest_slot = newest_slot;
  return history.calls;
}

}  // namespace phost::unwind
