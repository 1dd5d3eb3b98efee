#include "workloads.hpp"

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <thread>

// Keeps a function whole, under its own name, and really called.
#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif
#define INLINED __attribute__((always_inline)) static inline

namespace {

int done;

// A loop that read the clock would be found there, and not in its own function.
void end_after(uint64_t duration_ns) {
  std::signal(SIGALRM, [](int) { __atomic_store_n(&done, 1, __ATOMIC_RELAXED); });
  sigset_t alarm_signal;
  sigemptyset(&alarm_signal);
  sigaddset(&alarm_signal, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarm_signal, nullptr);
  const uint64_t microseconds = std::max<uint64_t>(duration_ns / 1000, 1);
  const itimerval timer{.it_value = {static_cast<time_t>(microseconds / 1'000'000),
                                     static_cast<suseconds_t>(microseconds % 1'000'000)}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

// A macro, since a function would show as an inlined frame.
#define RUNNING (__atomic_load_n(&done, __ATOMIC_RELAXED) == 0)

extern "C" {

// A cache line with a member at each end.
struct alignas(64) Buffer {
  volatile uint8_t first;
  uint8_t unused[62];
  volatile uint8_t last;
};
Buffer buf1 = {1};

void noploop(uint64_t duration_ns) {
  end_after(duration_ns);
  while (RUNNING) {
  }
}

WHOLE void test_loop() {
  while (RUNNING) {
  }
}

void thloop(uint64_t duration_ns) {
  std::thread other(test_loop);
  end_after(duration_ns);
  test_loop();
  other.join();
}

WHOLE void leaf() {
  while (RUNNING) {
  }
}

WHOLE void parent() { leaf(); }

void leafloop(uint64_t duration_ns) {
  end_after(duration_ns);
  parent();
}

void sqrtloop(uint64_t duration_ns) {
  end_after(duration_ns);
  for (volatile double value = 2; RUNNING;) {
    value = std::sqrt(value) + 1;
  }
}

WHOLE void brstack_bar() {}

WHOLE void brstack_foo() { brstack_bar(); }

WHOLE void brstack_bench(uint64_t round) {
  void (*volatile indirect)() = brstack_foo;
  if (round % 3 != 0) {
    brstack_foo();
  }
  brstack_bar();
  indirect();
}

void brstack(uint64_t duration_ns) {
  end_after(duration_ns);
  for (uint64_t round = 0; RUNNING; ++round) {
    brstack_bench(round);
  }
}

void datasym(uint64_t duration_ns) {
  end_after(duration_ns);
  while (RUNNING) {
    buf1.first = buf1.first + 1;
    buf1.last = buf1.last + buf1.first;
  }
}

// The kernel refuses the flags, so nothing is restricted.
void landlock(uint64_t /*duration_ns*/) {
  constexpr int ruleset = 11;
  constexpr int flags = 45;
  // The rule types 1 and 2, whose structs older headers lack: reading files beneath descriptor
  // 14, and connecting to TCP port 19.
  const struct __attribute__((packed)) {
    uint64_t allowed_access;
    int32_t parent_fd;
  } path_beneath{4, 14};
  const uint64_t net_port[] = {2, 19};
  syscall(SYS_landlock_add_rule, ruleset, 1, &path_beneath, flags);
  syscall(SYS_landlock_add_rule, ruleset, 2, net_port, flags);
}

INLINED void inline_leaf() {
  while (RUNNING) {
  }
}

INLINED void inline_middle() { inline_leaf(); }

WHOLE void inline_parent() { inline_middle(); }

void inlineloop(uint64_t duration_ns) {
  end_after(duration_ns);
  inline_parent();
}
}
