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
  struct sigaction action{};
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

void Stops::expect(int32_t tid) {
  constexpr size_t most_recent = 8;
  threads_.insert(tid);
  std::erase(recent_, tid);
  if (recent_.size() == most_recent) {
    recent_.erase(recent_.begin());
  }
  recent_.push_back(tid);
}

bool Stops::collect(int options, int32_t tid) {
  int status = 0;
  const pid_t found = waitpid(tid, &status, __WALL | options);
  if (found > 0) {
    collected_.push_back({found, status});
  }
  if (found > 0 ? !WIFSTOPPED(status) : found < 0 && errno == ECHILD) {
    threads_.erase(std::max(found, tid));
  }
  return found > 0;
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

bool Stops::collect_among_few() {
  const bool polled = may_block_ && may_poll_ && poll_briefly();
  if (!polled && (time_is_up != 0 || !collect(may_block_ ? 0 : WNOHANG))) {
    return false;
  }
  while ((threads_.size() > 1 || !may_block_) && collect(WNOHANG)) {
  }
  return true;
}

bool Stops::poll_recent(uint64_t end_ns) {
  do {
    std::erase_if(recent_, [this](int32_t tid) { return collect(WNOHANG, tid); });
  } while (collected_.empty() && sched_yield() == 0 && monotonic_ns() < end_ns);
  return !collected_.empty();
}

// To wait for any thread, the kernel looks at each. Waiting for a given one costs the same however
// many there are, so the likely ones are tried for about as long as that look would take.
bool Stops::collect_among_many() {
  constexpr uint64_t look_ns = 100;
  constexpr uint64_t patience_ns = 2000;
  constexpr size_t handful = 8;
  const uint64_t now_ns = monotonic_ns();
  if (now_ns < next_sweep_ns_ && poll_recent(now_ns + threads_.size() * look_ns)) {
    return true;
  }
  for (int options = 0; collected_.size() < handful && collect(options); options = WNOHANG) {
  }
  if (collected_.size() == handful) {
    for (const int32_t tid : std::vector(threads_.begin(), threads_.end())) {
      collect(WNOHANG, tid);
    }
  }
  next_sweep_ns_ = monotonic_ns() + threads_.size() * patience_ns;
  return !collected_.empty();
}

std::optional<Stop> Stops::next() {
  constexpr size_t many = 256;
  if (given_ == collected_.size()) {
    collected_.clear();
    given_ = 0;
    if (time_is_up != 0 ||
        !(may_block_ && threads_.size() > many ? collect_among_many() : collect_among_few())) {
      return std::nullopt;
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
