// The call graph under one row of a table.
#pragma once

#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace phost {

// Sorts its chains once, which makes every node a range of them. So no tree is ever built, and only
// the nodes that are shown cost anything.
class CallGraph {
 public:
  using Labels = std::span<const uint32_t>;
  struct Chain {
    Labels labels;
    Weight weight;
  };

  // A run of calls that all of its chains make.
  struct Node {
    Labels labels;
    Weight total;
    Weight self;  // of the chains that end here
    // The chains that go on, and how many of their labels this node and its ancestors take.
    size_t begin;
    size_t end;
    size_t depth;
  };

  explicit CallGraph(std::vector<Chain> chains);

  // Has no labels.
  [[nodiscard]] Node root() const { return {{}, before_.back(), {}, 0, chains_.size(), 0}; }
  // Those with at least this period, the heaviest first.
  [[nodiscard]] std::vector<Node> children(const Node& node, double least_period) const;
  // The distinct chains with at least this period, the heaviest first.
  [[nodiscard]] std::vector<Chain> chains(double least_period) const;

 private:
  std::vector<Chain> chains_;   // distinct and not empty
  std::vector<Weight> before_;  // the sum of the chains before each index
};

}  // namespace phost
