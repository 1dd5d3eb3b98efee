// What the commands that show a recording's samples have in common.
#pragma once

#include <deque>

#include "pipeline/pipeline.hpp"
#include "profile/recording_file.hpp"
#include "profile/sample_filter.hpp"
#include "text/output.hpp"

namespace phost {

class Replay {
 public:
  explicit Replay(Registry& registry)
      : symbolizer(registry), filter(symbolizer), registry_(registry) {}

  // The input, the filters, and how frames are unwound and named.
  void define(Options& options);
  // --header and --header-only.
  void define_header(Options& options);

  // Once the options are set.
  Pipeline& open(uint32_t feeds = 0) { return open_file(file.path(), feeds); }
  // The objects and types of those opened before stay valid.
  Pipeline& open_file(const std::string& path, uint32_t feeds = 0);

  [[nodiscard]] bool header_only() const { return header_only_; }
  // Of the open recording, if the user asked for it.
  void print_header(const Output& output) const;

  RecordingFile file;
  StackOptions stacks;
  Symbolizer symbolizer;
  SampleFilter filter;

 private:
  Registry& registry_;
  bool header_ = false;
  bool header_only_ = false;
  std::deque<Pipeline> pipelines_;
};

}  // namespace phost
