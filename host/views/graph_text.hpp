// Call graphs as `perf report --stdio` draws them.
#pragma once

#include "profile/histogram.hpp"
#include "text/buffered_output.hpp"

namespace phost {

class GraphText {
 public:
  // Percentages are of `whole`.
  GraphText(BufferedOutput& out, const Histogram& histogram, const GraphOptions& options,
            uint64_t whole)
      : out_(out), histogram_(histogram), options_(options), whole_(whole) {}

  void put(const Histogram::Row& row);

 private:
  // The branches of one node.
  struct Fork {
    std::vector<CallGraph::Node> branches;
    size_t next;
    size_t margin;  // how much of margin_ stands before them
    uint64_t base;  // that their percentages are of
    Weight rest;    // left out of a fractal graph as too small
  };

  void put_chains(const CallGraph& graph);
  void put_tree(const CallGraph& graph);
  [[nodiscard]] Fork fork_of(const CallGraph& graph, const CallGraph::Node& node) const;
  void put_branch(Weight weight, uint64_t base, bool last);
  void put_labels(CallGraph::Labels labels);
  void put_value(Weight weight, uint64_t base);
  [[nodiscard]] double least_period(uint64_t base) const;

  BufferedOutput& out_;
  const Histogram& histogram_;
  const GraphOptions& options_;
  uint64_t whole_;
  std::string margin_;
};

inline double percentage(uint64_t part, uint64_t whole) {
  return whole != 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace phost
