// Samples as JSON, one object a line.
#pragma once

#include "profile/sample_filter.hpp"
#include "text/buffered_output.hpp"
#include "views/json_events.hpp"

namespace phost {

class ScriptJson : public Sink {
 public:
  ScriptJson(const Output& output, Symbolizer& symbolizer, SampleFilter& filter)
      : out_(output), filter_(filter), events_(symbolizer) {}

  bool consume(const Event& event) override {
    if (event.kind == PHOST_EVENT_LOST) {
      events_.put_lost(out_, event);
    } else if (event.kind == PHOST_EVENT_SAMPLE && filter_.accepts(event)) {
      events_.put_sample(out_, event);
    }
    out_.flush_if_full();
    return true;
  }
  void idle(uint64_t /*time_ns*/) override { out_.flush(); }
  void finish() override { out_.flush(); }

 private:
  BufferedOutput out_;
  SampleFilter& filter_;
  JsonEvents events_;
};

}  // namespace phost
