#include "commands/trace/trace_filter.hpp"

#include "cli/values.hpp"

namespace phost {

void FilterOptions::define(Options& options) {
  options.value({0, "duration"}, "MS", "only calls that take longer than this",
                [this](const std::string& text) {
                  least_duration_ns = static_cast<uint64_t>(parse_decimal(text) * 1e6);
                });
  options.flag({0, "failure"}, "only calls that fail", failures_only);
  options.number({0, "max-events"}, "stop after N calls and events", max_events);
  options.number({0, "min-stack"}, "only those whose stacks have N frames or more", min_stack);
  options.value({'P', "trace-path"}, "PATH",
                "only calls that touch this path, by name or descriptor",
                [this](const std::string& path) { paths.push_back(path); });
}

TraceFilter::TraceFilter(Catalogs& catalogs, const TraceEvents& events,
                         const FilterOptions& options, TraceLines* lines, TraceView* summary)
    : events_(events),
      options_(options),
      lines_(lines),
      summary_(summary),
      remaining_(options.max_events != 0 ? options.max_events : UINT64_MAX) {
  if (!options.paths.empty()) {
    paths_.emplace(catalogs, options.paths);
  }
}

bool TraceFilter::passes(const TracedCall& call) {
  return !satisfied() && call.entry.frames.size() >= options_.min_stack &&
         (!paths_ || paths_->touches(call.call));
}

// It cannot yet be known whether a blocked call fails or how long it takes.
bool TraceFilter::shows_while_blocked(const TracedCall& call) {
  Call so_far = call.call;
  so_far.exit_captures = {};
  so_far.result.reset();
  return !options_.failures_only && options_.least_duration_ns == 0 && events_.shows_call(so_far) &&
         passes({call.entry, nullptr, so_far, false});
}

void TraceFilter::show_entry(const TracedCall& call) {
  if (lines_ != nullptr && events_.shows_entry(call.call) && passes(call)) {
    --remaining_;
    lines_->entry_event(call);
  }
}

void TraceFilter::blocked(const TracedCall& call) {
  show_entry(call);
  if (lines_ != nullptr && shows_while_blocked(call)) {
    lines_->blocked(call);
  }
}

void TraceFilter::call(const TracedCall& call) {
  if (!call.was_shown_blocked) {
    show_entry(call);
  }
  if (!events_.shows_call(call.call) ||
      (options_.least_duration_ns != 0 && call.duration_ns() <= options_.least_duration_ns) ||
      (options_.failures_only && error_of(call.call.result.value_or(0)) == 0) || !passes(call)) {
    return;
  }
  if (lines_ != nullptr) {
    lines_->call(call.was_shown_blocked && !shows_while_blocked(call)
                     ? TracedCall{call.entry, call.exit, call.call, false}
                     : call);
  }
  if (summary_ != nullptr) {
    summary_->call(call);
  }
  --remaining_;
}

void TraceFilter::event(const Event& event) {
  if (satisfied() || (event.kind == PHOST_EVENT_SIGNAL && !events_.shows_signals()) ||
      (event.kind == PHOST_EVENT_STATUS && !events_.shows_exits()) ||
      (event.kind == PHOST_EVENT_SAMPLE && event.frames.size() < options_.min_stack)) {
    return;
  }
  if (lines_ != nullptr) {
    lines_->event(event);
  }
  if (summary_ != nullptr) {
    summary_->event(event);
  }
  remaining_ -= event.kind == PHOST_EVENT_SAMPLE ? 1 : 0;
}

void TraceFilter::flush() {
  if (lines_ != nullptr) {
    lines_->flush();
  }
}

}  // namespace phost
