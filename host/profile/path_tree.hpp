// Interns sequences of numbers, which share their common beginnings.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace phost {

class PathTree {
 public:
  // Dense, and higher than that of the path's parent.
  using Id = uint32_t;
  static constexpr Id empty = 0;

  // The path that goes one step further than `parent`.
  Id extend(Id parent, uint32_t step) {
    const Node node{parent, step};
    Slot& slot = slot_for(node);
    if (slot.id != empty) {
      return slot.id;
    }
    slot = {node, static_cast<Id>(nodes_.size())};
    nodes_.push_back(node);
    if (nodes_.size() * 2 > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
        if (old.id != empty) {
          slot_for(old.node) = old;
        }
      }
    }
    return static_cast<Id>(nodes_.size() - 1);
  }

  [[nodiscard]] Id parent(Id path) const { return nodes_[path].parent; }
  [[nodiscard]] uint32_t last_step(Id path) const { return nodes_[path].step; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }

 private:
  struct Node {
    Id parent;
    uint32_t step;
    bool operator==(const Node&) const = default;
  };
  // It repeats the node, so that a look-up misses the cache once and not twice.
  struct Slot {
    Node node;
    Id id;
  };

  Slot& slot_for(Node node) {
    constexpr uint64_t mixer = 0x9e3779b97f4a7c15;
    const uint64_t key = uint64_t{node.step} << 32 | node.parent;
    for (uint64_t i = (key ^ key >> 29) * mixer >> 32;; ++i) {
      if (Slot& slot = slots_[i & (slots_.size() - 1)]; slot.id == empty || slot.node == node) {
        return slot;
      }
    }
  }

  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<Slot> slots_ = std::vector<Slot>(64);  // open addressing; a power of two
};

}  // namespace phost
