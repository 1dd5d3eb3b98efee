#include <algorithm>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "commands/record/off_cpu.hpp"
#include "commands/record/recording_output.hpp"
#include "pipeline/event_options.hpp"
#include "pipeline/pipeline.hpp"
#include "target/target.hpp"

namespace phost {
namespace {

uint64_t parse_positive(const std::string& text, uint64_t maximum) {
  const uint64_t value = parse_number(text, maximum);
  if (value == 0) {
    throw Error(PHOST_BAD_INPUT, "it must be 1 or more");
  }
  return value;
}

class Record : public Command {
 public:
  explicit Record(Registry& registry) : registry_(registry), events_(registry) {}

  void define(Options& options) override {
    define_sampling(options);
    output_.define(options);
    options.flag({0, "raw-stacks"}, "keep registers and stack copies, to be unwound when read",
                 stacks_.keep_raw);
    stacks_.define(options, registry_);
    stacks_.define_live(options);
    target_.define(options, 'i');
  }

  int run(const Words& words) override {
    settle_options();
    output_.prepare(target_, words);
    const EventTypes types = parse_events();
    Pipeline pipeline(registry_, stacks_, target_,
                      {.feeds = off_cpu_ || switches_ ? uint32_t{PHOST_FEED_SWITCHES} : 0,
                       .types = types,
                       .buffer_bytes = buffer_bytes_});
    RecordingSink recording = output_.open(registry_, pipeline, 0, stacks_.keep_raw);
    OffCpu waits(recording, *types.back(), switches_);
    const int status = pipeline.run(off_cpu_ ? static_cast<Sink&>(waits) : recording);
    output_.summarize(recording);
    return status;
  }

 private:
  void define_sampling(Options& options) {
    options.value({'e', "event"}, "EVENTS", "what to sample (cycles, or else a clock)",
                  [this](const std::string& text) { events_.add(text); });
    events_.define_filter(options);
    options.value({'F', "freq"}, "HZ", "samples a second, or 'max' (4000)",
                  [this](const std::string& text) {
                    spec_.frequency = text == "max" ? INT64_MAX : parse_positive(text, INT64_MAX);
                  });
    options.value(
        {'c', "count"}, "N", "take a sample every N events",
        [this](const std::string& text) { spec_.period = parse_positive(text, INT64_MAX); });
    options.action({'b', "branch-any"}, "record the last branches with each sample",
                   [this](bool on) { branch_filter_ = on ? "any" : ""; });
    options.text({'j', "branch-filter"}, "KINDS", "record only such branches, as in any_call,u",
                 branch_filter_);
    options.flag({0, "off-cpu"}, "also record where threads wait, and for how long", off_cpu_);
    options.flag({0, "switch-events"}, "record context switches", switches_);
    options.flag({'d', "data"}, "record data addresses, such as those of page faults", addresses_);
    options.flag({0, "sample-cpu"}, "record each sample's processor", processors_);
    options.value({'m', "mmap-pages"}, "SIZE", "the kernel's buffer, in pages or with K, M or G",
                  [this](const std::string& text) { buffer_bytes_ = parse_buffer_size(text); });
  }

  void settle_options() {
    if (spec_.frequency != 0 && spec_.period != 0) {
      throw Error(PHOST_BAD_INPUT, "-F and -c both set the rate of sampling",
                  "give one of them, or set a rate for each event, as in task-clock/freq=99/");
    }
    if ((off_cpu_ || stacks_.keep_raw) && !stacks_.call_graph) {
      stacks_.call_graph = "";
    }
  }

  // The type for waits, if there is one, comes last.
  EventTypes parse_events() {
    const phost_target& target = target_.get();
    spec_.target = &target;
    spec_.branch_filter = branch_filter_.empty() ? nullptr : branch_filter_.c_str();
    spec_.flags = (addresses_ ? PHOST_SPEC_ADDRESS : 0) |
                  (processors_ || target.kind == PHOST_TARGET_SYSTEM ? PHOST_SPEC_CPU : 0);
    EventTypes types = events_.empty() ? events_.parse(spec_) : events_.parse_all(spec_);
    if (off_cpu_) {
      if (target.cpus.count != 0) {
        throw Error(PHOST_BAD_INPUT, "--off-cpu cannot time a wait that ends on another processor",
                    "leave out -C");
      }
      types.push_back(events_
                          .parse({.size = sizeof(phost_event_spec),
                                  .flags = spec_.flags | PHOST_SPEC_PERIOD,
                                  .text = OffCpu::event_text,
                                  .target = &target})
                          .front());
    }
    return types;
  }

  Registry& registry_;
  EventOptions events_;
  StackOptions stacks_;
  Target target_;
  RecordingOutput output_;
  phost_event_spec spec_ = sized<phost_event_spec>();
  std::string branch_filter_;
  uint64_t buffer_bytes_ = 0;
  bool off_cpu_ = false;
  bool switches_ = false;
  bool addresses_ = false;
  bool processors_ = false;
};

const bool registered =
    register_command<Record>("record", "[OPTIONS] [--] [WORKLOAD ARGS...]",
                             "Sample events, with their stacks, into perf.data");

}  // namespace
}  // namespace phost
