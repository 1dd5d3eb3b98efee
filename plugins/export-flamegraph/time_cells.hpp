// Sums by slot of time, type, thread and stack. Slots widen as the recording grows, so that the
// page's size depends on how varied the stacks are, and not on how many samples there are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace phost::exports {

class TimeCells {
 public:
  static constexpr uint64_t max_slots = 4096;

  struct Cell {
    uint64_t time_ns;  // of the slot's start, once merged
    uint32_t type;
    uint32_t thread;
    uint32_t node;
    uint64_t count;
    uint64_t weight;
    [[nodiscard]] auto key() const { return std::tie(time_ns, type, thread, node); }
  };

  void add(const Cell& cell) {
    first_ns_ = std::min(first_ns_, cell.time_ns);
    last_ns_ = std::max(last_ns_, cell.time_ns);
    cells_.push_back(cell);
    if (cells_.size() >= merge_at_) {
      merge_at_ = std::max(merge_at_, 2 * merged().size());
    }
  }

  // One cell for each key, in order of time.
  const std::vector<Cell>& merged() {
    while (!cells_.empty() && (last_ns_ - first_ns_) / slot_ns_ >= max_slots) {
      slot_ns_ *= 2;
    }
    for (Cell& cell : cells_) {
      cell.time_ns -= cell.time_ns % slot_ns_;
    }
    // Cells come nearly in order of time, so each slot is sorted by itself while it is in the
    // cache.
    if (!std::ranges::is_sorted(cells_, {}, &Cell::time_ns)) {
      std::ranges::sort(cells_, {}, &Cell::time_ns);
    }
    for (auto first = cells_.begin(); first != cells_.end();) {
      const auto end =
          std::ranges::upper_bound(first, cells_.end(), first->time_ns, {}, &Cell::time_ns);
      std::sort(std::exchange(first, end), end,
                [](const Cell& one, const Cell& other) { return one.key() < other.key(); });
    }
    size_t kept = 0;
    for (const Cell& cell : cells_) {
      if (kept > 0 && cells_[kept - 1].key() == cell.key()) {
        cells_[kept - 1].count += cell.count;
        cells_[kept - 1].weight += cell.weight;
      } else {
        cells_[kept++] = cell;
      }
    }
    cells_.resize(kept);
    return cells_;
  }

  [[nodiscard]] uint64_t slot_ns() const { return slot_ns_; }

 private:
  std::vector<Cell> cells_;
  size_t merge_at_ = 1 << 16;
  uint64_t slot_ns_ = 1000;
  uint64_t first_ns_ = UINT64_MAX;
  uint64_t last_ns_ = 0;
};

}  // namespace phost::exports
