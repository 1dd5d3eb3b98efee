#include "cli/command.hpp"
#include "commands/trace/call_pairer.hpp"
#include "commands/trace/summary.hpp"
#include "commands/trace/trace_request.hpp"
#include "plugins/packages.hpp"
#include "profile/recording_file.hpp"

namespace phost {
namespace {

class Trace : public Command {
 public:
  explicit Trace(Registry& registry)
      : registry_(registry), request_(registry), symbolizer_(registry) {}

  void define(Options& options) override {
    request_.define(options, registry_);
    filters_.define(options);
    symbolizer_.define(options);
    symbolizer_.define_replay(options);
    options.text({'i', "input"}, "FILE", "replay what 'phost trace record' wrote", input_);
    options.text({'o', "output"}, "FILE", "write here, or with - to standard output", output_);
    options.value({0, "format"}, "SYNTAX", "text, json or strace", [this](const std::string& text) {
      constexpr Syntax syntaxes[] = {Syntax::perf, Syntax::perf, Syntax::json, Syntax::strace};
      lines_.style.syntax = syntaxes[parse_choice(text, {"text", "perf", "json", "strace"})];
    });
    options.flag({'T', "time"}, "show the monotonic clock, not the time since the first line",
                 lines_.absolute_time);
    options.flag({0, "no-comm"}, "show threads by their ids alone", lines_.no_comm);
    options.flag({0, "show-cpu"}, "show each event's processor", lines_.show_cpu);
    options.implied({0, "sort-events"}, "events are always in order");
    options.implied({0, "bpf-summary"}, "-s counts in the kernel where it can");
    RecordingFile::define_force(options);
    options.number({0, "max-summary"}, "show only the N slowest syscalls of each summary",
                   summary_.most_rows);
    options.flag({0, "srcline"}, "show each frame's file and line in text too", source_lines_);
    options.action({'y', "decode-fds"},
                   "show what descriptors refer to, as is done except for strace",
                   [this](bool on) { descriptor_paths_ = on; });
    options.flag({'s', "summary"}, "show only calls, errors and latencies by syscall",
                 summary_only_);
    options.flag({'S', "with-summary"}, "show the summary after the calls", with_summary_);
    options.flag({0, "errno-summary"}, "count each errno in the summary", summary_.errno_counts);
    options.value({0, "summary-mode"}, "MODE", "a summary for each thread, or a total",
                  [this](const std::string& text) {
                    summary_.by_thread = parse_choice(text, {"thread", "total"}) == 0;
                  });
  }

  int run(const Words& words) override {
    summary_only_ = (summary_only_ || summary_.errno_counts) && !with_summary_;
    if (filters_.min_stack != 0 && !request_.stacks.call_graph) {
      request_.stacks.call_graph = "";
    }
    if (const std::string advice = install_advice(registry_, "beauty"); !advice.empty()) {
      registry_.tell("syscalls are not decoded; " + advice);
    }
    Catalogs catalogs(registry_, request_.decoding);
    return input_.empty() ? run_live(words, catalogs) : replay(words, catalogs);
  }

 private:
  int run_live(const Words& words, Catalogs& catalogs) {
    settle_events(catalogs, native_abi(registry_));
    const Output output(output_, STDERR_FILENO);
    request_.target.prepare(words, output.fd());
    LiveRequest live = request_.live();
    if (summary_only_) {
      ask_for_counts(live);
    }
    Pipeline pipeline(registry_, request_.stacks, request_.target, live);
    return show(pipeline, catalogs, output);
  }

  int replay(const Words& words, Catalogs& catalogs) {
    if (!words.empty() || request_.target.chosen()) {
      throw Error(PHOST_BAD_INPUT, "-i replays a recording, and takes no workload or target");
    }
    Pipeline pipeline(registry_, request_.stacks, input_,
                      PHOST_FEED_SYSCALLS | PHOST_FEED_SIGNALS | PHOST_FEED_STATUS);
    if (const std::string advice = install_advice(registry_, "arch-");
        pipeline.abi() == nullptr && !advice.empty()) {
      registry_.tell("no plugin knows the recording's architecture; " + advice);
    }
    settle_events(catalogs, pipeline.abi() != nullptr ? *pipeline.abi() : native_abi(registry_));
    return show(pipeline, catalogs, Output(output_, STDERR_FILENO));
  }

  void settle_events(Catalogs& catalogs, const phost_abi& abi) {
    request_.events.settle(catalogs, abi, !summary_only_);
    if (lines_.style.syntax == Syntax::strace) {
      request_.events.show_signals_and_exits_by_default();
    }
  }

  // A summary needs no arguments unless a filter does, and without filters the kernel can count.
  void ask_for_counts(LiveRequest& live) {
    live.feeds &= PHOST_FEED_SYSCALLS;
    if (live.feeds != 0 && !filters_.any() && !request_.events.depends_on_arguments() &&
        request_.target.delay_ns() == 0) {
      live.feeds |= PHOST_FEED_TOTALS;
    }
    if (filters_.paths.empty()) {
      for (phost_syscall_plan& plan : request_.plans) {
        plan.rule_count = 0;
      }
    }
    if (filters_.min_stack == 0) {
      request_.stacks.call_graph = "no";
    }
  }

  int show(Pipeline& pipeline, Catalogs& catalogs, const Output& output) {
    const bool json = lines_.style.syntax == Syntax::json;
    lines_.style.colour = output.wants_colour();
    lines_.style.descriptor_paths =
        descriptor_paths_.value_or(lines_.style.syntax != Syntax::strace);
    lines_.has_durations = request_.events.shows_calls();
    symbolizer_.want_lines(json || source_lines_);

    BufferedOutput out(output);
    const auto lines =
        (json ? make_json_lines : make_text_lines)(out, catalogs, symbolizer_, lines_);
    Summary summary(catalogs, summary_);
    const bool summarizes = summary_only_ || with_summary_;
    TraceFilter filter(catalogs, request_.events, filters_, summary_only_ ? nullptr : lines.get(),
                       summarizes ? &summary : nullptr);
    // JSON has no line for a blocked call, so it waits longer to keep calls in their places.
    CallPairer pairer(catalogs, filter, json ? 1'000'000'000 : 100'000'000);
    const int status = pipeline.run(pairer);
    if (summarizes) {
      json ? summary.put_json(out) : summary.put_text(out);
      out.flush();
    }
    return status;
  }

  Registry& registry_;
  TraceRequest request_;
  FilterOptions filters_;
  Symbolizer symbolizer_;
  LineOptions lines_;
  SummaryOptions summary_;
  std::string input_;
  std::string output_;
  std::optional<bool> descriptor_paths_;
  bool source_lines_ = false;
  bool summary_only_ = false;
  bool with_summary_ = false;
};

const bool registered = register_command<Trace>("trace", "[OPTIONS] [--] [WORKLOAD ARGS...]",
                                                "Show syscalls and other events as they happen");

}  // namespace
}  // namespace phost
