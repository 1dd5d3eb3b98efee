#include "stops.hpp"

#include <sched.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <phost/cxx/source.hpp>

namespace phost::tracing {
namespace {

volatile std::sig_atomic_t time_is_up = 0;

}  // namespace

Stops::Stops() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { time_is_up = 1; };
  sigaction(SIGALRM, &action, nullptr);
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm, nullptr);

  // This spares the kernel a signal at each stop.
  action.sa_handler = SIG_DFL;
  action.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &action, nullptr);

  cpu_set_t processors;
  may_poll_ =
      sched_getaffinity(0, sizeof processors, &processors) != 0 || CPU_COUNT(&processors) > 1;
}

void Stops::allow(uint32_t milliseconds) {
  // It repeats, in case it rings between the look at `time_is_up` and the wait.
  const timeval period{milliseconds / 1000, suseconds_t{milliseconds % 1000} * 1000};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
  time_is_up = 0;
  may_block_ = milliseconds != 0;
}

bool Stops::collect(int options) {
  int status = 0;
  const pid_t tid = waitpid(-1, &status, __WALL | options);
  if (tid > 0) {
    collected_.push_back({tid, status});
  }
  return tid > 0;
}

// Waking a sleeping processor costs several times what a stop does, so it pays to stay awake while
// a thread on another makes calls in quick succession. Each miss doubles the pause until the next
// try, since the thread may be waiting for this very processor.
bool Stops::poll_briefly() {
  constexpr uint64_t longest_ns = 60'000;
  constexpr uint32_t most_doublings = 8;
  if (polls_to_skip_ != 0) {
    --polls_to_skip_;
    return false;
  }
  if (collect(WNOHANG)) {
    return true;  // which says nothing about whether waiting pays
  }
  for (const uint64_t end_ns = monotonic_ns() + longest_ns; monotonic_ns() < end_ns;) {
    if (collect(WNOHANG)) {
      misses_ = 0;
      return true;
    }
  }
  polls_to_skip_ = (1U << std::min(misses_++, most_doublings)) - 1;
  return false;
}

std::optional<Stop> Stops::next(bool several) {
  if (given_ == collected_.size()) {
    collected_.clear();
    given_ = 0;
    const bool polled = time_is_up == 0 && may_block_ && may_poll_ && poll_briefly();
    if (!polled && (time_is_up != 0 || !collect(may_block_ ? 0 : WNOHANG))) {
      return std::nullopt;
    }
    while ((several || !may_block_) && collect(WNOHANG)) {
    }
    time_is_up = may_block_ ? time_is_up : 1;
  }
  return collected_[given_++];
}

bool Stops::any_traced() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

}  // namespace phost::tracing
