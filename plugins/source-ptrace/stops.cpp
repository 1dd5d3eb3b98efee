#include "stops.hpp"

#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>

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

std::optional<Stop> Stops::next(bool several) {
  if (given_ == collected_.size()) {
    collected_.clear();
    given_ = 0;
    if (time_is_up != 0 || !collect(may_block_ ? 0 : WNOHANG)) {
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
