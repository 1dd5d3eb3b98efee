// Decides which calls and events a trace shows.
#pragma once

#include "commands/trace/trace_events.hpp"
#include "commands/trace/trace_lines.hpp"
#include "syscalls/path_filter.hpp"

namespace phost {

struct FilterOptions {
  uint64_t least_duration_ns = 0;
  bool failures_only = false;
  uint64_t max_events = 0;
  uint32_t min_stack = 0;
  std::vector<std::string> paths;

  void define(Options& options);
  // Whether a call has to be looked at before it can be counted.
  [[nodiscard]] bool any() const {
    return least_duration_ns != 0 || failures_only || max_events != 0 || min_stack != 0 ||
           !paths.empty();
  }
};

class TraceFilter final : public TraceView {
 public:
  // Either view may be null.
  TraceFilter(Catalogs& catalogs, const TraceEvents& events, const FilterOptions& options,
              TraceLines* lines, TraceView* summary);

  void blocked(const TracedCall& call) override;
  void call(const TracedCall& call) override;
  void event(const Event& event) override;
  void flush() override;

  // Whether --max-events has been reached.
  [[nodiscard]] bool satisfied() const { return remaining_ == 0; }

 private:
  bool passes(const TracedCall& call);
  bool shows_while_blocked(const TracedCall& call);
  void show_entry(const TracedCall& call);

  const TraceEvents& events_;
  const FilterOptions& options_;
  TraceLines* lines_;
  TraceView* summary_;
  std::optional<PathFilter> paths_;
  uint64_t remaining_;
};

}  // namespace phost
