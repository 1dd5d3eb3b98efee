#include "profile/histogram.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profile/names.hpp"
#include "text/escape.hpp"

namespace phost {

void HistogramOptions::define(Options& options) {
  options.value({'s', "sort"}, "KEYS",
                "sum by these: comm, pid, tgid, cpu, dso, symbol, srcline, srcfile, dso_from, "
                "symbol_from, dso_to, symbol_to",
                [this](const std::string& text) { sort = parse_sort_order(text); });
  options.flag({0, "children"}, "count a sample for its callers too (the default)", children);
  options.optional_value(
      {'g', "call-graph"}, "WORDS",
      "how to show call graphs; the default is graph,0.5,caller,function,percent",
      [this](const std::string& text) { graph.parse(text); });
  options.action({'G', "inverted"}, "the same as -g caller",
                 [this](bool on) { graph.parse(on ? "caller" : "callee"); });
  options.flag({0, "full-source-path"}, "show source files with their folders", full_paths);
}

uint32_t HistogramOptions::detail() const {
  uint32_t needed = 0;
  for (const SortKey* key : sort) {
    needed |= key->detail;
  }
  const bool wants_callers = children || graph.style != GraphOptions::Style::none;
  return wants_callers ? needed | Profile::callers : needed;
}

bool HistogramOptions::needs_lines() const {
  return graph.key != GraphOptions::Key::function ||
         std::ranges::any_of(sort, &SortKey::needs_lines);
}

// Text is made once for each site. Stacks then become chains of numbers, and the many stacks that
// differ only in addresses become one chain before any work is done for each of their frames.
class Histogram::Builder {
 public:
  Builder(Histogram& histogram, const Profile& profile, const HistogramOptions& options)
      : out_(histogram),
        profile_(profile),
        stacks_(profile.stacks()),
        options_(options),
        callers_first_(options.graph.order ? options.graph.order == GraphOptions::Order::caller
                                           : histogram.children_) {}

  void add(const Profile::Sums& sums) {
    std::map<int32_t, std::string_view> last_comms;
    for (const Context& context : profile_.contexts()) {
      last_comms[context.tid] = context.comm;
    }
    std::vector<uint32_t> whos;
    for (const Context& context : profile_.contexts()) {
      whos.push_back(whos_(cells(&SortKey::of_context, Who{context, last_comms[context.tid]})));
    }
    const std::vector<PathTree::Id> paths = trace_stacks();
    std::map<std::tuple<uint32_t, uint32_t, PathTree::Id>, Weight> chains;
    for (const Profile::Bucket& bucket : sums.buckets) {
      chains[{whos[bucket.context], own_place(bucket.stack), paths[bucket.stack]}] += bucket.weight;
    }
    for (const auto& [key, weight] : chains) {
      add_chain(std::get<0>(key), std::get<1>(key), std::get<2>(key), weight);
    }
  }

 private:
  using Cells = std::vector<std::string>;
  // One frame of a chain.
  struct Step {
    uint32_t place;
    uint32_t label;
    bool operator<(Step other) const {
      return std::tie(place, label) < std::tie(other.place, other.label);
    }
  };
  // Chains come in order of who ran them, so a place has one row at a time.
  struct Current {
    uint32_t who = UINT32_MAX;
    uint32_t row = 0;
    size_t chain = SIZE_MAX;  // the last that counted in the row
  };

  template <class Subject>
  Cells cells(std::string (*SortKey::*member)(const Subject&), const Subject& subject) const {
    Cells texts;
    for (const SortKey* key : options_.sort) {
      texts.push_back(key->*member != nullptr ? printable((key->*member)(subject)) : "");
    }
    return texts;
  }

  uint32_t number_of(const Place& place) {
    const uint32_t number = places_(cells(&SortKey::of_place, place));
    slot(place_origins_, number) = {&place.site, &place.function};
    return number;
  }

  // As in perf, a sample's own row has the function that really holds it, and its innermost line.
  uint32_t own_place(StackTable::Id stack) {
    const Site& site = stacks_.site(stack);
    const bool is_branch = (profile_.detail() & Profile::branches) != 0;
    std::optional<uint32_t>& known = slot(own_places_, site.id);
    if (!known || is_branch) {
      known = number_of({site, site.locations.back(), site.locations.front(),
                         is_branch ? &stacks_.site(stacks_.caller(stack)) : nullptr,
                         options_.full_paths});
    }
    return *known;
  }

  uint32_t label_of(const Site& site, const phost_location& location) {
    using enum GraphOptions::Key;
    std::string text =
        location.symbol != nullptr ? location.symbol : fmt::format("{:#x}", site.offset);
    if (options_.graph.key != function) {
      text += " " + source_line(location, options_.full_paths);
    }
    const uint32_t object = site.object != nullptr ? site.object->index : UINT32_MAX;
    const uint32_t label =
        out_.labels_({printable(text) + (location.inlined != 0 ? " (inlined)" : ""),
                      options_.graph.key == address ? site.id : object});
    slot(out_.origins_, label) = {&site, &location};
    return label;
  }

  // Outermost first.
  const std::vector<uint32_t>& steps_of(const Site& site) {
    std::vector<uint32_t>& steps = slot(site_steps_, site.id);
    if (steps.empty()) {
      for (const phost_location& location : site.locations) {
        const Place place{site, location, location, nullptr, options_.full_paths};
        steps.push_back(steps_(
            {out_.children_ ? number_of(place) : 0, out_.graphs_ ? label_of(site, location) : 0}));
      }
      std::ranges::reverse(steps);
    }
    return steps;
  }

  // The path of steps for each stack.
  std::vector<PathTree::Id> trace_stacks() {
    std::vector<PathTree::Id> paths(stacks_.size());
    for (StackTable::Id stack = 1; profile_.has_callers() && stack < paths.size(); ++stack) {
      PathTree::Id path = paths[stacks_.caller(stack)];
      for (const uint32_t step : steps_of(stacks_.site(stack))) {
        path = paths_.extend(path, step);
      }
      paths[stack] = path;
    }
    return paths;
  }

  void add_chain(uint32_t who, uint32_t own, PathTree::Id path, Weight weight) {
    chain_.clear();
    for (; path != PathTree::empty; path = paths_.parent(path)) {
      chain_.push_back(steps_[paths_.last_step(path)]);
    }
    if (callers_first_) {
      std::ranges::reverse(chain_);
    }
    const size_t begin = out_.chain_labels_.size();
    for (size_t at = 0; out_.graphs_ && at < chain_.size(); ++at) {
      out_.chain_labels_.push_back(chain_[at].label);
    }
    out_.chains_.push_back({begin, out_.chain_labels_.size(), weight});

    count(who, own, 0, own_frame(own)).self += weight;
    for (uint32_t at = 0; out_.children_ && at < chain_.size(); ++at) {
      Row& row = count(who, chain_[at].place, at, at);
      row.depth = std::min<size_t>(row.depth, callers_first_ ? at : chain_.size() - 1 - at);
    }
  }

  // The outermost frame of a place in the newest chain, or else the function that was running.
  [[nodiscard]] uint32_t own_frame(uint32_t place) const {
    if (!callers_first_ || !out_.graphs_ || chain_.empty()) {
      return 0;
    }
    const auto found = std::ranges::find(chain_, place, &Step::place);
    if (out_.children_ && found != chain_.end()) {
      return found - chain_.begin();
    }
    uint32_t frame = chain_.size() - 1;
    while (out_.origins_[chain_[frame].label].function->inlined != 0) {
      --frame;
    }
    return frame;
  }

  // Counts the newest chain in a row, unless it is there already.
  Row& count(uint32_t who, uint32_t place, uint32_t start, uint32_t frame) {
    Current& current = slot(current_, place);
    if (current.who != who) {
      current = {who, static_cast<uint32_t>(out_.rows_.size())};
      Cells& joined =
          out_.rows_.emplace_back(Row{.cells = whos_[who], .origin = place_origins_[place]}).cells;
      std::ranges::transform(joined, places_[place], joined.begin(), std::plus());
    }
    Row& row = out_.rows_[current.row];
    if (const size_t chain = out_.chains_.size() - 1;
        std::exchange(current.chain, chain) != chain) {
      row.total += out_.chains_.back().weight;
      if (out_.graphs_) {
        row.tails.push_back({static_cast<uint32_t>(chain), start, frame});
      }
    }
    return row;
  }

  Histogram& out_;
  const Profile& profile_;
  const StackTable& stacks_;
  const HistogramOptions& options_;
  bool callers_first_;
  // The two halves of a row: the cells that a context gives, and those that a frame gives.
  Numbering<Cells> whos_;
  Numbering<Cells> places_;
  Numbering<Step> steps_;
  PathTree paths_;
  std::vector<std::optional<uint32_t>> own_places_;  // by site
  std::vector<std::vector<uint32_t>> site_steps_;    // by site
  std::vector<Origin> place_origins_;
  std::vector<Current> current_;  // by place
  std::vector<Step> chain_;
};

Histogram::Histogram(const Profile& profile, const Profile::Sums& sums,
                     const HistogramOptions& options)
    : children_(options.children && profile.has_callers()),
      graphs_(options.graph.style != GraphOptions::Style::none && profile.has_callers()) {
  Builder(*this, profile, options).add(sums);
  std::ranges::sort(rows_, [](const Row& a, const Row& b) {
    return std::tie(b.total.period, a.depth, a.cells) < std::tie(a.total.period, b.depth, b.cells);
  });
}

CallGraph Histogram::graph(const Row& row) const {
  std::vector<CallGraph::Chain> chains;
  chains.reserve(row.tails.size());
  for (const Tail& tail : row.tails) {
    const CallGraph::Chain whole = chain(tail.chain);
    chains.push_back({whole.labels.subspan(tail.start), whole.weight});
  }
  return CallGraph(std::move(chains));
}

CallGraph::Chain Histogram::chain(uint32_t number) const {
  const Chain& found = chains_[number];
  return {std::span(chain_labels_).subspan(found.begin, found.end - found.begin), found.weight};
}

}  // namespace phost
