#include <fmt/core.h>

#include <bit>

#include "commands/ftrace/durations.hpp"
#include "commands/ftrace/function_command.hpp"

namespace phost {
namespace {

// Sizes are in microseconds, or with `nanoseconds` in those.
struct HistogramOptions {
  bool nanoseconds = false;
  bool hide_empty = false;
  uint32_t range = 0;  // of each bucket; 0 for powers of two
  uint32_t lowest = 0;
  uint32_t highest = 0;
};

// Where each bucket but the first starts.
std::vector<uint64_t> bounds_for(const HistogramOptions& options) {
  constexpr uint64_t usual_count = 20;
  constexpr uint64_t most = 10'000;
  std::vector<uint64_t> bounds;
  if (options.range == 0) {
    if (options.lowest != 0 || options.highest != 0) {
      throw Error(PHOST_BAD_INPUT, "--min-latency and --max-latency need --bucket-range");
    }
    for (uint64_t power = 0; power <= usual_count; ++power) {
      bounds.push_back(uint64_t{1} << power);
    }
    return bounds;
  }
  const uint64_t highest =
      options.highest != 0 ? options.highest : options.lowest + usual_count * options.range;
  if (highest <= options.lowest || (highest - options.lowest) / options.range > most) {
    throw Error(PHOST_BAD_INPUT,
                fmt::format("from --min-latency to --max-latency must be 1 to {} buckets", most));
  }
  for (uint64_t bound = options.lowest; bound < highest; bound += options.range) {
    if (bound != 0) {
      bounds.push_back(bound);
    }
  }
  bounds.push_back(highest);
  return bounds;
}

class LatencyHistogram : public Sink {
 public:
  LatencyHistogram(BufferedOutput& out, const HistogramOptions& options,
                   std::vector<uint64_t> bounds)
      : out_(out), options_(options), bounds_(std::move(bounds)), counts_(bounds_.size() + 1) {}

  bool consume(const Event& event) override {
    if (event.kind == PHOST_EVENT_SAMPLE) {
      const uint64_t duration_ns = function_record(event).duration_ns;
      ++counts_[std::ranges::upper_bound(bounds_, in_units(duration_ns)) - bounds_.begin()];
      calls_.add(duration_ns);
    }
    return true;
  }

  void finish() override {
    if (calls_.count == 0) {
      out_.put("No data found\n");
    } else {
      put_buckets();
      out_.put(
          fmt::format("\n# statistics  (in {})\n  total time: {:20}\n    avg time: {:20}\n"
                      "    max time: {:20}\n    min time: {:20}\n       count: {:20}\n",
                      options_.nanoseconds ? "nsec" : "usec", in_units(calls_.total_ns),
                      in_units(calls_.average_ns()), in_units(calls_.max_ns),
                      in_units(calls_.min_ns), calls_.count));
    }
    out_.flush();
  }

 private:
  [[nodiscard]] uint64_t in_units(uint64_t nanoseconds) const {
    return options_.nanoseconds ? nanoseconds : nanoseconds / 1000;
  }

  // As in perf, powers of two change their unit at 1024.
  [[nodiscard]] std::string label(size_t bucket) const {
    constexpr const char* units[] = {"ns", "us", "ms", "s"};
    const uint64_t start = bucket != 0 ? bounds_[bucket - 1] : 0;
    const size_t steps = options_.range == 0 ? (std::bit_width(start | 1) - 1) / 10 : 0;
    return fmt::format(
        "{:4} - {:>4} {:<2}", start >> (10 * steps),
        bucket < bounds_.size() ? std::to_string(bounds_[bucket] >> (10 * steps)) : "... ",
        units[steps + (options_.nanoseconds ? 0 : 1)]);
  }

  void put_buckets() {
    constexpr size_t bar_width = 46;
    const size_t width = label(bounds_.size() - 1).size();
    out_.put(fmt::format("# {:<{}} | {:>10} | {:<{}} |\n", "  DURATION", width, "COUNT", "GRAPH",
                         bar_width));
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (counts_[i] != 0 || !options_.hide_empty) {
        out_.put(fmt::format("  {:>{}} | {:10} | {:<{}} |\n", label(i), width, counts_[i],
                             std::string(counts_[i] * bar_width / calls_.count, '#'), bar_width));
      }
    }
  }

  BufferedOutput& out_;
  HistogramOptions options_;
  std::vector<uint64_t> bounds_;
  std::vector<uint64_t> counts_;
  Durations calls_;
};

class FtraceLatency : public FunctionCommand {
 public:
  using FunctionCommand::FunctionCommand;

  void define(Options& options) override {
    define_common(options);
    options.flag({'n', "use-nsec"}, "count in nanoseconds, not microseconds",
                 histogram_.nanoseconds);
    options.flag({0, "hide-empty"}, "leave empty buckets out", histogram_.hide_empty);
    options.number({0, "bucket-range"}, "buckets of this size, not powers of two",
                   histogram_.range);
    options.number({0, "min-latency"}, "where those buckets start", histogram_.lowest);
    options.number({0, "max-latency"}, "where those buckets end", histogram_.highest);
  }

  int run(const Words& words) override {
    if (only_.empty()) {
      throw Error(PHOST_BAD_INPUT, "there is no function to time", "name one with -T");
    }
    const std::vector<uint64_t> bounds = bounds_for(histogram_);
    request_.flags |= PHOST_FUNCTIONS_GRAPH | PHOST_FUNCTIONS_DURATIONS_ONLY;
    return trace(words, [&](BufferedOutput& out) {
      return std::make_unique<LatencyHistogram>(out, histogram_, bounds);
    });
  }

 private:
  HistogramOptions histogram_;
};

const bool registered = register_command<FtraceLatency>(
    "ftrace latency", "-T FUNCTION [OPTIONS] [--] [WORKLOAD ARGS...]",
    "Show a histogram of a kernel function's durations");

}  // namespace
}  // namespace phost
