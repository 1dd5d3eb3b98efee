// One event's samples as the rows of a table, each with its call graph.
#pragma once

#include <string>
#include <vector>

#include "profile/call_graph.hpp"
#include "profile/graph_options.hpp"
#include "profile/sort_keys.hpp"

namespace phost {

struct HistogramOptions {
  // --sort, --children, -g, -G and --full-source-path.
  void define(Options& options);

  SortOrder sort;
  bool children = true;  // also count a sample, once, in the row of each of its callers
  bool full_paths = false;
  GraphOptions graph;

  // What the profile and the symbolizer must supply.
  [[nodiscard]] uint32_t detail() const;
  [[nodiscard]] bool needs_lines() const;
};

class Histogram {
 public:
  // The part of a chain, from `start` on, that belongs in a row's graph.
  struct Tail {
    uint32_t chain;
    uint32_t start;
    uint32_t frame;  // the row's own, if callers come first
  };
  // A frame that a row or a label stands for.
  struct Origin {
    const Site* site = nullptr;
    const phost_location* function = nullptr;
  };
  struct Row {
    std::vector<std::string> cells;  // escaped; one for each sort key
    Weight self;
    Weight total;             // with the children, if they count
    size_t depth = SIZE_MAX;  // the least, which puts a caller before callees of equal weight
    std::vector<Tail> tails;
    Origin origin;
  };

  Histogram(const Profile& profile, const Profile::Sums& sums, const HistogramOptions& options);

  // The heaviest first.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] bool has_children() const { return children_; }
  [[nodiscard]] bool has_graphs() const { return graphs_; }
  // As in perf, it holds the whole stacks of the row's own samples, and the stacks of its
  // children from the row's frame on.
  [[nodiscard]] CallGraph graph(const Row& row) const;
  // Escaped.
  [[nodiscard]] const std::string& label(uint32_t number) const { return labels_[number].first; }
  [[nodiscard]] Origin origin(uint32_t label) const { return origins_[label]; }
  [[nodiscard]] CallGraph::Chain chain(uint32_t number) const;

 private:
  class Builder;
  struct Chain {
    size_t begin;  // in chain_labels_
    size_t end;
    Weight weight;
  };

  bool children_;
  bool graphs_;
  std::vector<Row> rows_;
  std::vector<Chain> chains_;
  std::vector<uint32_t> chain_labels_;
  // A text, and what tells apart the frames that have the same text.
  Numbering<std::pair<std::string, uint32_t>> labels_;
  std::vector<Origin> origins_;  // by label
};

}  // namespace phost
