#include "views/browser/call_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "views/graph_text.hpp"
#include "views/table_layout.hpp"

namespace phost {

CallLines::Line& CallLines::add_text(std::string text, std::string key, double percent) {
  Line& added = make(std::move(text), std::move(key), percent);
  top_.push_back(&added);
  return added;
}

void CallLines::add_row(const Histogram::Row& row, std::string text, size_t named_cell) {
  Line& added = add_text(std::move(text), fmt::to_string(fmt::join(row.cells, " ")),
                         percentage(row.total.period, whole_));
  added.row = &row;
  added.origin = row.origin;
  added.name = named_cell < row.cells.size() ? row.cells[named_cell].c_str() : added.key;
  const auto has_neighbour = [&](auto& tail) { return goes_on(tail, -1) || goes_on(tail, 1); };
  added.flags |= std::ranges::any_of(row.tails, has_neighbour) ? PHOST_LINE_OPENS : 0;
}

const CallLines::Line* CallLines::line(const Line* parent, uint64_t index) {
  if (parent != nullptr && parent->below.empty()) {
    for (const int step : {1, -1}) {
      if (parent->step != -step) {
        add_below(*parent, step);
      }
    }
  }
  const std::vector<const Line*>& lines = parent != nullptr ? parent->below : top_;
  return index < lines.size() ? lines[index] : nullptr;
}

CallLines::Line& CallLines::make(std::string text, std::string key, double percent) {
  Line& made = lines_.emplace_back();
  made.shown = std::move(text);
  made.identity = std::move(key);
  made.size = sizeof(phost_outline_line);
  made.flags = percent >= hot_percent    ? PHOST_LINE_HOT
               : percent >= warm_percent ? PHOST_LINE_WARM
                                         : 0;
  made.text = made.name = made.shown.c_str();
  made.key = made.identity.c_str();
  return made;
}

bool CallLines::goes_on(const Histogram::Tail& tail, int step) const {
  return step < 0 ? tail.frame > 0 : tail.frame + 1 < histogram_->chain(tail.chain).labels.size();
}

void CallLines::add_below(const Line& parent, int step) {
  struct Branch {
    uint32_t label;
    uint64_t period;
    std::vector<Histogram::Tail> tails;
  };
  Numbering<uint32_t> numbers;
  std::vector<Branch> branches;
  for (Histogram::Tail tail : parent.step == 0 ? parent.row->tails : parent.tails) {
    if (goes_on(tail, step)) {
      const CallGraph::Chain chain = histogram_->chain(tail.chain);
      const uint32_t label = chain.labels[tail.frame += step];
      Branch& branch = slot(branches, numbers(label));
      branch.label = label;
      branch.period += chain.weight.period;
      branch.tails.push_back(tail);
    }
  }
  std::ranges::stable_sort(branches, std::greater(), &Branch::period);
  for (Branch& branch : branches) {
    const double percent = percentage(branch.period, whole_);
    if (percent < least_percent_) {
      break;
    }
    const Histogram::Origin origin = histogram_->origin(branch.label);
    const std::string call = (step < 0 ? "called by " : "calls ") + histogram_->label(branch.label);
    Line& made = make(fmt::format("{:6.2f}%  {}", percent, call),
                      fmt::format("{} {}", call, fmt::ptr(origin.site->object)), percent);
    made.row = parent.row;
    made.origin = origin;
    made.step = step;
    made.tails = std::move(branch.tails);
    const auto continues = [&](const Histogram::Tail& tail) { return goes_on(tail, step); };
    made.flags |= std::ranges::any_of(made.tails, continues) ? PHOST_LINE_OPENS : 0;
    parent.below.push_back(&made);
  }
}

}  // namespace phost
