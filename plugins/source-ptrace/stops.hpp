// Waiting for traced threads to stop or end.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

namespace phost::tracing {

struct Stop {
  int32_t tid;
  int status;  // as waitpid encodes it
};

// Takes over the process's SIGCHLD, and its SIGALRM since waitpid has no timeout of its own.
class Stops {
 public:
  Stops();

  // From now on `next` waits for this long in all.
  void allow(uint32_t milliseconds);
  // Tells of a thread that has just been resumed or made, and so may well stop next.
  void expect(int32_t tid);
  // Nothing if the time is up, or if no thread is traced. Every thread that has stopped gets its
  // turn before any gets a second one, or soon after; the kernel would favour the newest.
  std::optional<Stop> next();

  [[nodiscard]] static bool any_traced();

 private:
  bool collect(int options, int32_t tid = -1);
  bool poll_briefly();
  bool collect_among_few();
  bool collect_among_many();
  bool poll_recent(uint64_t end_ns);

  std::unordered_set<int32_t> threads_;
  std::vector<int32_t> recent_;  // the last few that are expected
  uint64_t next_sweep_ns_ = 0;

  std::vector<Stop> collected_;
  size_t given_ = 0;
  bool may_block_ = false;
  bool may_poll_ = false;
  uint32_t polls_to_skip_ = 0;
  uint32_t misses_ = 0;  // in a row
};

}  // namespace phost::tracing
