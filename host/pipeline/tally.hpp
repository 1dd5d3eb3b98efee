// What went missing in a run, for its closing summary.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/event.hpp"

namespace phost {

// A PHOST_STACK_* reason as JSON and the docs spell it, such as "complete".
std::string_view stack_end_name(uint32_t end);

// Whether a stack lacks frames that the user did not ask to leave out.
bool is_cut_short(uint32_t end);

class Tally {
 public:
  void count(const Event& event) {
    if (event.has_stack()) {
      count_stack(event);
    } else if (event.kind == PHOST_EVENT_LOST) {
      lost_ += event.as<phost_lost>().count;
    }
  }

  [[nodiscard]] uint64_t lost() const { return lost_; }
  // Each line gives a loss and its remedy. There are none if nothing is missing.
  [[nodiscard]] std::vector<std::string> summary() const;

 private:
  void count_stack(const Event& event);

  uint64_t lost_ = 0;
  uint64_t stacks_ = 0;
  uint64_t incomplete_ = 0;
  // By reason and the object of the last frame.
  std::map<std::pair<uint32_t, const phost_object*>, uint64_t> stops_;
};

}  // namespace phost
