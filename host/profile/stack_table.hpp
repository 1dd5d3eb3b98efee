// Gives each distinct stack a number, so that what follows works once a stack and not once a
// sample.
#pragma once

#include <algorithm>
#include <phost/cxx/path_tree.hpp>
#include <span>
#include <utility>
#include <vector>

#include "views/symbolizer.hpp"

namespace phost {

class StackTable {
 public:
  // Dense, and higher than that of the stack's caller.
  using Id = PathTree::Id;
  static constexpr Id none = PathTree::empty;

  explicit StackTable(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  // The frames are innermost first.
  Id intern(std::span<const phost_frame> frames, uint64_t time_ns) {
    // These look-ups do not depend on each other, so the processor overlaps them.
    sites_.clear();
    for (size_t index = frames.size(); index-- != 0;) {
      sites_.push_back(symbolizer_.site_id(frames[index], time_ns));
    }
    // Most of a stack is that of the sample before, and comparing is cheaper than hashing.
    size_t depth = std::ranges::mismatch(sites_, previous_sites_).in1 - sites_.begin();
    previous_.resize(sites_.size());
    Id stack = depth != 0 ? previous_[depth - 1] : none;
    for (; depth < sites_.size(); ++depth) {
      previous_[depth] = stack = tree_.extend(stack, sites_[depth]);
    }
    sites_.swap(previous_sites_);
    return stack;
  }

  // Forgets all but the marked stacks and their callers. Returns the new number of each old one.
  std::vector<Id> keep_only(std::vector<bool> marked) {
    for (Id stack = size() - 1; stack != none; --stack) {
      marked[caller(stack)] = marked[caller(stack)] || marked[stack];
    }
    const PathTree old = std::exchange(tree_, {});
    std::vector<Id> renumbered(old.size());
    for (Id stack = 1; stack < old.size(); ++stack) {
      if (marked[stack]) {
        renumbered[stack] = tree_.extend(renumbered[old.parent(stack)], old.last_step(stack));
      }
    }
    previous_sites_.clear();
    return renumbered;
  }

  // The innermost.
  [[nodiscard]] const Site& site(Id stack) const {
    return symbolizer_.site(tree_.last_step(stack));
  }
  [[nodiscard]] Id caller(Id stack) const { return tree_.parent(stack); }
  [[nodiscard]] size_t size() const { return tree_.size(); }

 private:
  Symbolizer& symbolizer_;
  PathTree tree_;
  // By depth.
  std::vector<uint32_t> sites_;
  std::vector<uint32_t> previous_sites_;
  std::vector<Id> previous_;
};

}  // namespace phost
