// Interns sequences of numbers, which share their common beginnings.
#pragma once

#include <cstdint>
#include <vector>

namespace phost {

class PathTree {
 public:
  // Dense, and higher than that of the path's parent.
  using Id = uint32_t;
  static constexpr Id empty = 0;

  // The path that goes one step further than `parent`.
  Id extend(Id parent, uint32_t step) {
    Id& slot = slot_for({parent, step});
    if (slot != empty) {
      return slot;
    }
    slot = static_cast<Id>(nodes_.size());
    nodes_.push_back({parent, step});
    if (nodes_.size() * 2 > slots_.size()) {
      slots_.assign(slots_.size() * 2, empty);
      for (Id id = 1; id < nodes_.size(); ++id) {
        slot_for(nodes_[id]) = id;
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

  Id& slot_for(Node node) {
    constexpr uint64_t mixer = 0xd6e8feb86659fd93;
    for (uint64_t i = (uint64_t{node.step} << 32 | node.parent) * mixer >> 32;; ++i) {
      if (Id& slot = slots_[i & (slots_.size() - 1)]; slot == empty || nodes_[slot] == node) {
        return slot;
      }
    }
  }

  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<Id> slots_ = std::vector<Id>(64);  // open addressing; a power of two
};

}  // namespace phost
