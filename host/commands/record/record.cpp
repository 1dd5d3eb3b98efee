#include <algorithm>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "commands/record/off_cpu.hpp"
#include "commands/record/recording_output.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/sampling_options.hpp"
#include "target/target.hpp"

namespace phost {
namespace {

class Record : public Command {
 public:
  explicit Record(Registry& registry) : registry_(registry), sampling_(registry) {}

  void define(Options& options) override {
    define_sampling(options);
    output_.define(options);
    options.flag({0, "raw-stacks"}, "keep registers and stack copies, to be unwound when read",
                 stacks_.keep_raw);
    options.flag({0, "dry-run"}, "check the options and events, and record nothing", dry_run_);
    stacks_.define(options, registry_);
    stacks_.define_live(options);
    target_.define(options, 'i');
  }

  int run(const Words& words) override {
    settle_options();
    output_.prepare(target_, words);
    const EventTypes types = parse_events();
    if (dry_run_) {
      return 0;
    }
    Pipeline pipeline(registry_, stacks_, target_,
                      {.feeds = off_cpu_ || switches_ ? uint32_t{PHOST_FEED_SWITCHES} : 0,
                       .types = types,
                       .buffer_bytes = sampling_.buffer_bytes});
    RecordingSink recording = output_.open(registry_, pipeline, 0, stacks_.keep_raw);
    OffCpu waits(recording, *types.back(), switches_);
    const int status = pipeline.run(off_cpu_ ? static_cast<Sink&>(waits) : recording);
    output_.summarize(recording);
    return status;
  }

 private:
  void define_sampling(Options& options) {
    sampling_.define(options);
    options.action({'b', "branch-any"}, "record the last branches with each sample",
                   [this](bool on) { branch_filter_ = on ? "any" : ""; });
    options.text({'j', "branch-filter"}, "KINDS", "record only such branches, as in any_call,u",
                 branch_filter_);
    options.flag({0, "off-cpu"}, "also record where threads wait, and for how long", off_cpu_);
    options.flag({0, "switch-events"}, "record context switches", switches_);
    options.flag({'d', "data"}, "record data addresses, such as those of page faults", addresses_);
    options.flag({0, "sample-cpu"}, "record each sample's processor", processors_);
    define_privilege(options, registry_);
    options.value({'k', "clockid"}, "CLOCK", "the clock of the samples, which is always monotonic",
                  [](const std::string& text) {
                    parse_choice(text, {"mono", "monotonic", "CLOCK_MONOTONIC", "1"});
                  });
    options.implied({'R', "raw-samples"}, "a tracepoint's fields are always kept");
    options.implied({'T', "timestamp"}, "samples always have times");
    options.implied({'P', "period"}, "every sample's period is known");
    options.implied({0, "exclude-perf"}, "phost never records itself");
    options.implied({0, "no-bpf-event"}, "the loading of BPF programs is not recorded");
  }

  void settle_options() {
    sampling_.check();
    if ((off_cpu_ || stacks_.keep_raw) && !stacks_.call_graph) {
      stacks_.call_graph = "";
    }
  }

  // The type for waits, if there is one, comes last.
  EventTypes parse_events() {
    const phost_target& target = target_.get();
    phost_event_spec& spec = sampling_.spec;
    spec.branch_filter = branch_filter_.empty() ? nullptr : branch_filter_.c_str();
    spec.flags = (addresses_ ? PHOST_SPEC_ADDRESS : 0) | (processors_ ? PHOST_SPEC_CPU : 0);
    EventTypes types = sampling_.parse(target);
    if (off_cpu_) {
      if (target.cpus.count != 0) {
        throw Error(PHOST_BAD_INPUT, "--off-cpu cannot time a wait that ends on another processor",
                    "leave out -C");
      }
      types.push_back(sampling_.events
                          .parse({.size = sizeof(phost_event_spec),
                                  .flags = spec.flags | PHOST_SPEC_PERIOD,
                                  .text = OffCpu::event_text,
                                  .target = &target})
                          .front());
    }
    return types;
  }

  Registry& registry_;
  SamplingOptions sampling_;
  StackOptions stacks_;
  Target target_;
  RecordingOutput output_;
  std::string branch_filter_;
  bool dry_run_ = false;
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
