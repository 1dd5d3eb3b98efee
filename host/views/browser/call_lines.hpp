// The lines of one page of the browser, and the callers and callees below them.
#pragma once

#include <phost/draft/browser.h>

#include <deque>

#include "profile/histogram.hpp"

namespace phost {

class CallLines {
 public:
  struct Line : phost_outline_line {
    const Histogram::Row* row = nullptr;  // that it is, or is below
    Histogram::Origin origin;

   private:
    friend CallLines;
    std::string shown;
    std::string identity;
    int step = 0;  // along a chain: -1 for a caller, 1 for a callee, and 0 for a row
    std::vector<Histogram::Tail> tails;  // each at this line's frame
    mutable std::vector<const Line*> below;
  };

  // The histogram has callers first, and is null for lines that do not open.
  CallLines(const Histogram* histogram, uint64_t whole, double least_percent)
      : histogram_(histogram), whole_(whole), least_percent_(least_percent) {}

  // To the top level.
  Line& add_text(std::string text, std::string key, double percent);
  void add_row(const Histogram::Row& row, std::string text, size_t named_cell);

  // The lines below one are made when they are first asked for.
  const Line* line(const Line* parent, uint64_t index);

 private:
  Line& make(std::string text, std::string key, double percent);
  [[nodiscard]] bool goes_on(const Histogram::Tail& tail, int step) const;
  void add_below(const Line& parent, int step);

  const Histogram* histogram_;
  uint64_t whole_;
  double least_percent_;
  std::deque<Line> lines_;
  std::vector<const Line*> top_;
};

}  // namespace phost
