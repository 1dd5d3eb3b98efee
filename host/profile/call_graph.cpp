#include "profile/call_graph.hpp"

#include <algorithm>
#include <string_view>

namespace phost {
namespace {

// Any order will do in which a chain comes just before its extensions, and memcmp's is the fastest.
std::string_view bytes_of(const CallGraph::Chain& chain) {
  return {reinterpret_cast<const char*>(chain.labels.data()), chain.labels.size_bytes()};
}

}  // namespace

CallGraph::CallGraph(std::vector<Chain> chains) : before_(1) {
  std::ranges::sort(chains, {}, bytes_of);
  for (const Chain& chain : chains) {
    if (chains_.empty() || bytes_of(chains_.back()) != bytes_of(chain)) {
      chains_.push_back({chain.labels});
      before_.push_back(before_.back());
    }
    chains_.back().weight += chain.weight;
    before_.back() += chain.weight;
  }
}

std::vector<CallGraph::Node> CallGraph::children(const Node& node, double least_period) const {
  std::vector<Node> found;
  for (size_t begin = node.begin, end = 0; begin != node.end; begin = end) {
    const Labels first = chains_[begin].labels.subspan(node.depth);
    end = std::partition_point(
              chains_.begin() + begin, chains_.begin() + node.end,
              [&](const Chain& chain) { return chain.labels[node.depth] == first.front(); }) -
          chains_.begin();
    const Weight total = before_[end] - before_[begin];
    if (static_cast<double>(total.period) < least_period) {
      continue;
    }
    const Labels last = chains_[end - 1].labels.subspan(node.depth);
    const size_t shared = std::ranges::mismatch(first, last).in1 - first.begin();
    const bool first_ends = shared == first.size();
    found.push_back({first.first(shared), total, first_ends ? chains_[begin].weight : Weight{},
                     begin + (first_ends ? 1 : 0), end, node.depth + shared});
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Node& each) { return each.total.period; });
  return found;
}

std::vector<CallGraph::Chain> CallGraph::chains(double least_period) const {
  std::vector<Chain> found;
  std::ranges::copy_if(chains_, std::back_inserter(found), [&](const Chain& chain) {
    return static_cast<double>(chain.weight.period) >= least_period;
  });
  std::ranges::stable_sort(found, std::greater(),
                           [](const Chain& each) { return each.weight.period; });
  return found;
}

}  // namespace phost
