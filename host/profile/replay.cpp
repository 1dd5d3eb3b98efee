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

Pipeline& Replay::open(uint32_t feeds) {
  pipeline_.emplace(registry_, stacks, file.path(), feeds);
  filter.check(pipeline_->types());
  return *pipeline_;
}

void Replay::print_header(const Output& output) const {
  const char* const* line = pipeline_->info().description;
  for (; header_ && line != nullptr && *line != nullptr; ++line) {
    output.write(printable(*line) + "\n");
  }
}

}  // namespace phost
