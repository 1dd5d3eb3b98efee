#include "pipeline/sampling_options.hpp"

#include "cli/values.hpp"

namespace phost {
namespace {

uint64_t parse_positive(const std::string& text, uint64_t maximum) {
  const uint64_t value = parse_number(text, maximum);
  if (value == 0) {
    throw Error(PHOST_BAD_INPUT, "it must be 1 or more");
  }
  return value;
}

}  // namespace

void SamplingOptions::define(Options& options) {
  options.value({'e', "event"}, "EVENTS", "what to sample (cycles, or else a clock)",
                [this](const std::string& text) { events.add(text); });
  events.define_filter(options);
  options.value({'F', "freq"}, "HZ", "samples a second, or 'max' (4000)",
                [this](const std::string& text) {
                  spec.frequency = text == "max" ? INT64_MAX : parse_positive(text, INT64_MAX);
                });
  options.value({'c', "count"}, "N", "take a sample every N events",
                [this](const std::string& text) { spec.period = parse_positive(text, INT64_MAX); });
  options.value({'m', "mmap-pages"}, "SIZE", "the kernel's buffer, in pages or with K, M or G",
                [this](const std::string& text) { buffer_bytes = parse_buffer_size(text); });
}

void SamplingOptions::check() const {
  if (spec.frequency != 0 && spec.period != 0) {
    throw Error(PHOST_BAD_INPUT, "-F and -c both set the rate of sampling",
                "give one of them, or set a rate for each event, as in task-clock/freq=99/");
  }
}

EventTypes SamplingOptions::parse(const phost_target& target) {
  spec.target = &target;
  spec.flags |= target.kind == PHOST_TARGET_SYSTEM ? PHOST_SPEC_CPU : 0;
  return events.empty() ? events.parse(spec) : events.parse_all(spec);
}

}  // namespace phost
