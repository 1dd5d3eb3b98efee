// The file that a command records to.
#pragma once

#include "cli/command.hpp"
#include "commands/record/recording_sink.hpp"
#include "pipeline/pipeline.hpp"
#include "target/target.hpp"

namespace phost {

class RecordingOutput {
 public:
  void define(Options& options);
  // Settles the path, and prepares a target that keeps clear of it.
  void prepare(Target& target, const Words& words);
  // Creates the file. It takes an open pipeline, so that a run that cannot start leaves the
  // previous recording where it is.
  RecordingSink open(const phost_host& host, Pipeline& pipeline, uint32_t feeds, bool raw_stacks);
  // The closing line.
  void summarize(const RecordingSink& sink) const;

 private:
  std::string path_;
  int32_t compression_level_ = 0;
  uint64_t most_bytes_ = UINT64_MAX;
  bool dated_ = false;
  bool no_cache_ = false;
  bool quiet_ = false;
  std::vector<phost_sample_request> samples_;
  phost_recorder_options options_{};
};

}  // namespace phost
