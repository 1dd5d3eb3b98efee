#include "commands/record/recording_output.hpp"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include "cli/values.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

bool standard_output_is_pipe() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

void RecordingOutput::define(Options& options) {
  options.text({'o', "output"}, "FILE", "where to write, or - for a pipe (perf.data)", path_);
  options.optional_value(
      {'z', "compression-level"}, "LEVEL", "compress with zstd, at a level from 1 to 22 (1)",
      [this](const std::string& text) {
        compression_level_ = text.empty() ? 1 : static_cast<int32_t>(parse_number(text, 22));
      },
      [](const std::string& word) {
        return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
      });
  options.value({0, "max-size"}, "SIZE", "stop once the file has this size, with B, K, M or G",
                [this](const std::string& text) { most_bytes_ = parse_size(text); });
  options.flag({0, "timestamp-filename"}, "add the date and time to the file's name", dated_);
  options.flag({'N', "no-buildid-cache"}, "copy no files to the build-id cache", no_cache_);
  options.flag({'B', "no-buildid"}, "the same; mappings have their build-ids at no cost",
               no_cache_);
  options.implied({0, "buildid-all"}, "every mapping has its build-id");
  options.implied({0, "buildid-mmap"}, "every mapping has its build-id");
  options.flag({'q', "quiet"}, "print no closing line", quiet_);
}

void RecordingOutput::prepare(Target& target, const Words& words) {
  if (path_.empty()) {
    path_ = standard_output_is_pipe() ? "-" : "perf.data";
  }
  if (dated_ && path_ != "-") {
    // As in perf, it ends with hundredths of a second.
    const auto now = std::chrono::system_clock::now();
    path_ += fmt::format(".{:%Y%m%d%H%M%S}{:02}",
                         fmt::localtime(std::chrono::system_clock::to_time_t(now)),
                         now.time_since_epoch() / std::chrono::milliseconds(10) % 100);
  }
  if (path_ == "-" && isatty(STDOUT_FILENO) != 0) {
    throw Error(PHOST_BAD_INPUT, "a recording is binary, and standard output is a terminal",
                "pipe it to a command such as 'phost report -i -', or name a file with -o");
  }
  target.prepare(words, path_ == "-" ? STDOUT_FILENO : -1, true);
}

RecordingSink RecordingOutput::open(const phost_host& host, Pipeline& pipeline, uint32_t feeds,
                                    bool raw_stacks) {
  for (const phost_event_type* type : pipeline.types()) {
    samples_.push_back({type, pipeline.stack_request(type)});
  }
  options_ = {.size = sizeof options_,
              .feeds = feeds,
              .path = path_.c_str(),
              .abi = pipeline.abi(),
              .command_line = command_line,
              .samples = samples_.data(),
              .sample_count = samples_.size(),
              .raw_stacks = raw_stacks ? 1U : 0U,
              .compression_level = compression_level_,
              .flags = no_cache_ ? uint32_t{PHOST_RECORD_NO_CACHE} : 0};
  if ((feeds & PHOST_FEED_SYSCALLS) != 0) {
    options_.syscall_stack = pipeline.stack_request(nullptr);
  }
  return {host, options_, most_bytes_};
}

void RecordingOutput::summarize(const RecordingSink& sink) const {
  if (!quiet_) {
    const phost_recorder_totals& totals = sink.totals();
    fmt::print(stderr, "[ phost record: Captured and wrote {:.3f} MB {} ({} samples) ]\n",
               static_cast<double>(totals.bytes) / (1 << 20), printable(path_), totals.samples);
  }
}

}  // namespace phost
