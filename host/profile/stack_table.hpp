// Gives each distinct stack a number, so that what follows works once a stack and not once a
// sample.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "profile/path_tree.hpp"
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
    Id stack = none;
    previous_.resize(frames.size());
    for (size_t depth = 0; depth < frames.size(); ++depth) {
      const Site& site = symbolizer_.site(frames[frames.size() - 1 - depth], time_ns);
      // Most of a stack is that of the sample before, and comparing is cheaper than hashing.
      Id& known = previous_[depth];
      if (known == none || tree_.parent(known) != stack || tree_.last_step(known) != site.id) {
        known = tree_.extend(stack, site.id);
      }
      stack = known;
    }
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
    previous_.clear();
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
  std::vector<Id> previous_;  // by depth
};

}  // namespace phost
