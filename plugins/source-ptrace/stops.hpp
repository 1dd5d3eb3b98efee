// Waiting for traced threads to stop or end.
#pragma once

#include <cstdint>
#include <optional>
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
  // Nothing if the time is up, or if no thread is traced. With `several`, every thread that has
  // stopped gets its turn before any gets a second one; the kernel would favour the newest.
  std::optional<Stop> next(bool several);

  [[nodiscard]] static bool any_traced();

 private:
  bool collect(int options);
  bool poll_briefly();

  std::vector<Stop> collected_;
  size_t given_ = 0;
  bool may_block_ = false;
  bool may_poll_ = false;
  uint32_t polls_to_skip_ = 0;
  uint32_t misses_ = 0;  // in a row
};

}  // namespace phost::tracing
