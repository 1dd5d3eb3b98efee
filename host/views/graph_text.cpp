#include "views/graph_text.hpp"

#include <fmt/core.h>

namespace phost {
namespace {

using Style = GraphOptions::Style;

template <class Item>
std::vector<Item> at_most(std::vector<Item> items, uint64_t limit) {
  items.resize(limit != 0 ? std::min<size_t>(items.size(), limit) : items.size());
  return items;
}

}  // namespace

void GraphText::put(const Histogram::Row& row) {
  if (options_.style != Style::fractal &&
      static_cast<double>(row.total.period) < least_period(whole_)) {
    return;
  }
  const CallGraph graph = histogram_.graph(row);
  if (options_.style == Style::flat || options_.style == Style::folded) {
    put_chains(graph);
  } else {
    put_tree(graph);
  }
}

void GraphText::put_chains(const CallGraph& graph) {
  for (const auto& chain : at_most(graph.chains(least_period(whole_)), options_.most_branches)) {
    const bool flat = options_.style == Style::flat;
    margin_.assign(16, ' ');
    out_.put_repeated(' ', flat ? 11 : 0);
    put_value(chain.weight, whole_);
    if (flat) {
      out_.put('\n');
      out_.put(margin_);
      put_labels(chain.labels);
    } else {
      char separator = ' ';
      for (const uint32_t label : chain.labels) {
        out_.put(std::exchange(separator, ';'));
        out_.put(histogram_.label(label));
      }
    }
    out_.put('\n');
    out_.flush_if_full();
  }
}

// Without recursion, since a graph is as deep as the traced program's stacks.
void GraphText::put_tree(const CallGraph& graph) {
  margin_.assign(12, ' ');
  std::vector<Fork> forks = {fork_of(graph, graph.root())};
  if (forks.back().branches.empty()) {
    return;
  }
  if (const CallGraph::Node trunk = forks.back().branches.front();
      trunk.total.period == graph.root().total.period) {
    out_.put(margin_ + "|\n" + margin_ + "---");
    margin_ += "   ";
    put_labels(trunk.labels);
    forks = {fork_of(graph, trunk)};
  }
  while (!forks.empty()) {
    Fork& fork = forks.back();
    margin_.resize(fork.margin);
    if (fork.next < fork.branches.size()) {
      const CallGraph::Node node = fork.branches[fork.next++];
      put_branch(node.total, fork.base, fork.next == fork.branches.size() && fork.rest.period == 0);
      put_labels(node.labels);
      forks.push_back(fork_of(graph, node));
      continue;
    }
    if (fork.rest.period != 0) {
      put_branch(fork.rest, fork.base, true);
      out_.put("[...]\n");
    }
    forks.pop_back();
  }
  out_.put('\n');
}

GraphText::Fork GraphText::fork_of(const CallGraph& graph, const CallGraph::Node& node) const {
  const bool fractal = options_.style == Style::fractal;
  Weight rest = node.total - node.self;
  const uint64_t base = fractal ? rest.period : whole_;
  auto branches = at_most(graph.children(node, least_period(base)), options_.most_branches);
  for (const CallGraph::Node& branch : branches) {
    rest = rest - branch.total;
  }
  const bool shows_rest = fractal && !branches.empty();
  return {std::move(branches), 0, margin_.size(), base, shows_rest ? rest : Weight{}};
}

// Leaves the margin at that of the branch's further lines.
void GraphText::put_branch(Weight weight, uint64_t base, bool last) {
  out_.put(margin_);
  out_.put("|\n");
  margin_ += last ? ' ' : '|';
  out_.put(margin_);
  out_.put("--");
  put_value(weight, base);
  out_.put("--");
  margin_.append(10, ' ');
}

// The first goes on the line that has been started.
void GraphText::put_labels(CallGraph::Labels labels) {
  std::string_view margin;
  for (const uint32_t label : labels) {
    out_.put(std::exchange(margin, margin_));
    out_.put(histogram_.label(label));
    out_.put('\n');
    out_.flush_if_full();
  }
}

void GraphText::put_value(Weight weight, uint64_t base) {
  if (options_.value == GraphOptions::Value::percent) {
    out_.put(fmt::format("{:.2f}%", percentage(weight.period, base)));
  } else {
    out_.put_decimal(options_.value == GraphOptions::Value::period ? weight.period
                                                                   : weight.samples);
  }
}

double GraphText::least_period(uint64_t base) const {
  return static_cast<double>(base) * options_.least_percent / 100;
}

}  // namespace phost
