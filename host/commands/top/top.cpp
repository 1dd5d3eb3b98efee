#include <sys/ioctl.h>

#include "cli/command.hpp"
#include "commands/top/live_view.hpp"
#include "pipeline/sampling_options.hpp"
#include "target/target.hpp"

namespace phost {
namespace {

class Top : public Command {
 public:
  explicit Top(Registry& registry)
      : registry_(registry),
        sampling_(registry),
        symbolizer_(registry),
        filter_(symbolizer_),
        browser_(registry) {}

  void define(Options& options) override {
    filter_.define(options);
    table_.define(options);
    style_.define(options);
    for (const char* word : {"event", "pid", "tid", "cpu", "time", "call-graph", "inverted"}) {
      options.forget(word);
    }
    for (const char* word : {"comms", "dsos", "symbols", "field-separator", "hide-unresolved"}) {
      options.reletter(word, 0);
    }
    target_.define(options, 'i');
    options.forget("delay");
    style_.define_limit(options, table_.graph);
    sampling_.define(options);
    stacks_.define(options, registry_);
    stacks_.define_live(options);
    symbolizer_.define(options);
    live_.define(options);
    browser_.define(options);
    options.number({'E', "entries"}, "show at most N rows", style_.most_rows);
  }

  int run(const Words& words) override {
    require_no_words(words);
    sampling_.check();
    if (table_.sort.empty()) {
      table_.sort = parse_sort_order("dso,symbol");
    }
    if ((table_.detail() & Profile::branches) != 0) {
      throw Error(PHOST_BAD_INPUT, "top takes no branch records", "use record -b and report");
    }
    symbolizer_.want_lines(table_.needs_lines());
    sampling_.spec.flags = (table_.detail() & Profile::cpus) != 0 ? PHOST_SPEC_CPU : 0;

    const Output output("-", STDOUT_FILENO);
    // Programs that read this output are a part of the system's load like any other.
    target_.prepare({}, -1);
    const EventTypes types = sampling_.parse(target_.get());
    Pipeline pipeline(registry_, stacks_, target_,
                      {.types = types, .buffer_bytes = sampling_.buffer_bytes});
    Profile profile(symbolizer_, filter_, table_.detail(), types);
    if (!browser_.open(output) && style_.most_rows == UINT64_MAX) {
      fit_rows(output, types.size());
    }
    LiveView view(registry_, {pipeline, profile, browser_, output, table_, style_}, live_);
    return pipeline.run(view);
  }

 private:
  void fit_rows(const Output& output, size_t tables) {
    constexpr int lines_above = 5;
    constexpr int lines_around_table = 8;
    if (winsize window{}; ioctl(output.fd(), TIOCGWINSZ, &window) == 0 && window.ws_row != 0) {
      style_.most_rows = std::max(
          (window.ws_row - lines_above) / static_cast<int>(tables) - lines_around_table, 1);
    }
  }

  Registry& registry_;
  SamplingOptions sampling_;
  StackOptions stacks_;
  Target target_;
  Symbolizer symbolizer_;
  SampleFilter filter_;
  HistogramOptions table_;
  ReportStyle style_;
  LiveOptions live_;
  Browser browser_;
};

const bool registered =
    register_command<Top>("top", "[OPTIONS]", "Show the busiest functions as they run");

}  // namespace
}  // namespace phost
