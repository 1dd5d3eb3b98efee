// Interns pairs of numbers, and sequences of them, which share their common beginnings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace phost {

// Numbers pairs from 1 in the order in which they are first met.
class PairNumbering {
 public:
  using Id = uint32_t;
  using Pair = std::pair<uint32_t, uint32_t>;

  Id operator()(Pair pair) {
    Slot& slot = slot_for(pair);
    if (slot.id != 0) {
      return slot.id;
    }
    const Id id = append(pair);
    slot = {pair, id};
    if (++used_slots_ * 2 > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
        if (old.id != 0) {
          slot_for(old.pair) = old;
        }
      }
    }
    return id;
  }
  // Gives a number to a pair that will never be looked up.
  Id append(Pair pair) {
    pairs_.push_back(pair);
    return static_cast<Id>(pairs_.size() - 1);
  }

  [[nodiscard]] Pair operator[](Id id) const { return pairs_[id]; }
  // The next number.
  [[nodiscard]] size_t size() const { return pairs_.size(); }

 private:
  // It repeats the pair, so that a look-up misses the cache once and not twice.
  struct Slot {
    Pair pair;
    Id id = 0;
  };

  Slot& slot_for(Pair pair) {
    constexpr uint64_t mixer = 0x9e3779b97f4a7c15;
    const uint64_t key = uint64_t{pair.second} << 32 | pair.first;
    for (uint64_t i = (key ^ key >> 29) * mixer >> 32;; ++i) {
      if (Slot& slot = slots_[i & (slots_.size() - 1)]; slot.id == 0 || slot.pair == pair) {
        return slot;
      }
    }
  }

  std::vector<Pair> pairs_ = std::vector<Pair>(1);
  std::vector<Slot> slots_ = std::vector<Slot>(64);  // open addressing; a power of two
  size_t used_slots_ = 0;
};

class PathTree {
 public:
  // Dense, and higher than that of the path's parent.
  using Id = PairNumbering::Id;
  static constexpr Id empty = 0;

  // The path that goes one step further than `parent`. A new path adds its steps one after
  // another. Those need no hashing, and following them again reads memory in order.
  Id extend(Id parent, uint32_t step) {
    const PairNumbering::Pair node{parent, step};
    if (parent + 1 == nodes_.size()) {
      return nodes_.append(node);
    }
    return nodes_[parent + 1] == node ? parent + 1 : nodes_(node);
  }

  [[nodiscard]] Id parent(Id path) const { return nodes_[path].first; }
  [[nodiscard]] uint32_t last_step(Id path) const { return nodes_[path].second; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }

 private:
  PairNumbering nodes_;
};

}  // namespace phost
