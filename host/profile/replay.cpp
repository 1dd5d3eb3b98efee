#include "profile/replay.hpp"

#include "text/escape.hpp"

namespace phost {

void Replay::define(Options& options) {
  file.define(options);
  filter.define(options);
  stacks.define(options, registry_);
  symbolizer.define(options);
  symbolizer.define_replay(options);
}

void Replay::define_header(Options& options) {
  options.flag({0, "header"}, "first show where and how the recording was made", header_);
  options.flag({0, "header-only"}, "show only that", header_only_);
}

Pipeline& Replay::open_file(const std::string& path, uint32_t feeds) {
  Pipeline& pipeline = pipelines_.emplace_back(registry_, stacks, path, feeds);
  filter.check(pipeline.types());
  return pipeline;
}

void Replay::print_header(const Output& output) const {
  const char* const* line = pipelines_.back().info().description;
  for (; header_ && line != nullptr && *line != nullptr; ++line) {
    output.write(printable(*line) + "\n");
  }
}

}  // namespace phost
