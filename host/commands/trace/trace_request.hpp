// The options that `trace` and `trace record` share: what to capture, and from whom.
#pragma once

#include "cli/values.hpp"
#include "commands/trace/trace_events.hpp"
#include "pipeline/pipeline.hpp"
#include "target/target.hpp"

namespace phost {

struct TraceRequest {
  explicit TraceRequest(Registry& registry) : events(registry) {}

  void define(Options& options, Registry& registry) {
    events.define(options);
    target.define(options);
    stacks.define(options, registry);
    stacks.define_live(options);
    options.number({0, "string-limit"}, "show N bytes of a buffer, or elements of an array (32)",
                   decoding.string_limit);
    options.flag({'v', "no-abbrev"}, "show every member of a structure, and the environment",
                 decoding.unabbreviated);
    options.value({'m', "mmap-pages"}, "SIZE",
                  "fix the kernel's buffer, in pages or with K, M or G, and lose events rather "
                  "than slow the program when it fills",
                  [this](const std::string& text) { buffer_bytes = parse_buffer_size(text); });
  }

  // Once the events are settled and the target is prepared.
  LiveRequest live() {
    types = events.types(target.get());
    plans = events.plans();
    return {events.feeds(), plans, events.wants_unknown_syscalls(), types, buffer_bytes};
  }

  TraceEvents events;
  Target target;
  StackOptions stacks;
  DecodeOptions decoding;
  uint64_t buffer_bytes = 0;
  EventTypes types;
  std::vector<phost_syscall_plan> plans;
};

}  // namespace phost
