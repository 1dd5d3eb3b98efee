#include "pipeline/precedence.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <cstdlib>
#include <utility>

namespace phost {
namespace {

// It wraps at 16 bits.
uint16_t threads_on_machine() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return machine.procs;
}

}  // namespace

Precedence::Precedence(bool all_new) : all_new_(all_new), threads_before_(threads_on_machine()) {
  setpriority(PRIO_PROCESS, 0, -20);
  review();
}

// Threads that end elsewhere could hide new ones, so a change either way counts.
void Precedence::review() {
  constexpr int few = 48;
  set_real_time(real_time_ || !all_new_ ||
                std::abs(static_cast<int16_t>(threads_on_machine() - threads_before_)) > few);
}

void Precedence::set_real_time(bool wanted) {
  if (std::exchange(real_time_, wanted) != wanted) {
    const sched_param lowest{.sched_priority = wanted ? 1 : 0};
    sched_setscheduler(0, wanted ? SCHED_FIFO | SCHED_RESET_ON_FORK : SCHED_OTHER, &lowest);
  }
}

}  // namespace phost
