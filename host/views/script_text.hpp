// Samples as `perf script` prints them.
#pragma once

#include <map>

#include "profile/sample_filter.hpp"
#include "text/buffered_output.hpp"
#include "views/script_frames.hpp"
#include "views/side_events.hpp"

namespace phost {

struct ScriptStyle {
  void define(Options& options);

  FieldChoice fields;
  SideEvents side_events;
  bool hide_stacks = false;
  bool nanoseconds = false;
  bool relative_time = false;  // to the first sample
  bool delta_time = false;     // to the sample before
  bool full_paths = false;
};

class ScriptText : public Sink {
 public:
  ScriptText(const Output& output, Symbolizer& symbolizer, SampleFilter& filter,
             const ScriptStyle& style, std::span<const phost_event_type* const> types);

  bool consume(const Event& event) override;
  void idle(uint64_t /*time_ns*/) override { out_.flush(); }
  void finish() override { out_.flush(); }

 private:
  // How the samples of one type are shown, with or without a stack.
  struct Layout {
    FieldSet fields;
    std::string name;
    ScriptFrames* frames;
  };

  const Layout& layout_of(const phost_event_type& type, bool has_stack);
  void put_side_event(const Event& event);
  void put_thread(const Event& event, FieldSet fields, bool aligned);
  void put_time(uint64_t time_ns);

  BufferedOutput out_;
  Symbolizer& symbolizer_;
  SampleFilter& filter_;
  const ScriptStyle& style_;
  size_t name_width_ = 0;
  FieldSet side_fields_{};
  std::optional<uint64_t> origin_ns_;
  std::map<std::pair<const phost_event_type*, bool>, Layout> layouts_;
  std::map<FieldSet, ScriptFrames> frames_;
};

}  // namespace phost
