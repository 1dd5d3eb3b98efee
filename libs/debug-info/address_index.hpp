// Finding the ranges that hold an address.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace phost::symbols {

// Ranges may nest and overlap. Add them, call sort(), then search.
template <class Value>
class AddressIndex {
 public:
  struct Entry {
    uint64_t start;
    uint64_t end;
    uint64_t reach;  // the highest end among this entry and those before it
    Value value;
  };

  void add(uint64_t start, uint64_t end, Value value) {
    if (start < end) {
      entries_.push_back({start, end, 0, value});
    }
  }

  void sort() {
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const Entry& one, const Entry& other) { return one.start < other.start; });
    uint64_t reach = 0;
    for (Entry& entry : entries_) {
      entry.reach = reach = std::max(reach, entry.end);
    }
  }

  // The range that starts last among those that hold the address, or null. Of several with that
  // start, the first that was added, unless `is_better(value, other)` prefers another.
  template <class Compare>
  [[nodiscard]] const Entry* find(uint64_t address, Compare is_better) const {
    auto next = std::partition_point(entries_.begin(), entries_.end(),
                                     [&](const Entry& entry) { return entry.start <= address; });
    const Entry* best = nullptr;
    while (next != entries_.begin()) {
      const Entry& entry = *--next;
      if (entry.reach <= address || (best != nullptr && entry.start != best->start)) {
        break;
      }
      if (address < entry.end && (best == nullptr || !is_better(best->value, entry.value))) {
        best = &entry;
      }
    }
    return best;
  }
  [[nodiscard]] const Entry* find(uint64_t address) const {
    return find(address, [](const Value&, const Value&) { return false; });
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace phost::symbols
