// Turns samples of context switches into samples of waiting.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "pipeline/packed_event.hpp"

namespace phost {

// A sample taken as a thread leaves its processor has the stack of the wait. It is held until the
// thread runs again, and then passed on with the nanoseconds between as its period. A thread that
// was preempted is not waiting for anything but a processor, and gives no sample.
class OffCpu : public Sink {
 public:
  // The event whose samples it takes.
  static constexpr const char* event_text = "context-switches/period=1,name=offcpu-time/uk";

  OffCpu(Sink& next, const phost_event_type& type, bool keep_switches)
      : next_(next), type_(type), keep_switches_(keep_switches) {}

  bool consume(const Event& event) override;
  void idle(uint64_t time_ns) override;
  // Waits that have not ended count up to the end of the run.
  void finish() override;

 private:
  struct Thread {
    OwnedEvent sample;
    bool waiting = false;
  };

  bool end_wait(Thread& thread);

  Sink& next_;
  const phost_event_type& type_;
  bool keep_switches_;
  uint64_t now_ns_ = 0;
  std::unordered_map<int32_t, Thread> threads_;
  // A thread's last switch comes after its end is reported, and is no wait. It comes at once, so
  // only the latest threads to end are remembered.
  std::unordered_set<int32_t> gone_;
  std::unordered_set<int32_t> gone_earlier_;
};

}  // namespace phost
