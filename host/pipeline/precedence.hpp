// Giving the draining thread the processor that it needs, as far as that is permitted.
#pragma once

#include <cstdint>

namespace phost {

// Among thousands of busy threads even the highest ordinary priority gets too little time, and by
// the time that this shows, events are lost. But a real-time thread preempts the workload beside an
// idle processor. So this thread is one unless the traced threads are known to be few.
class Precedence {
 public:
  // `all_new` if every traced thread is yet to be started.
  explicit Precedence(bool all_new);
  Precedence(const Precedence&) = delete;
  Precedence& operator=(const Precedence&) = delete;
  ~Precedence() { set_real_time(false); }

  // To be called every few milliseconds.
  void review();

 private:
  void set_real_time(bool wanted);

  bool all_new_;
  uint16_t threads_before_;  // on the whole machine
  bool real_time_ = false;
};

}  // namespace phost
