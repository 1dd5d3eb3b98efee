// The open sources of a run, merged by time.
#pragma once

#include <phost/draft/source.h>

#include <deque>
#include <functional>
#include <vector>

#include "plugins/registry.hpp"

namespace phost {

class Sources {
 public:
  Sources() = default;
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;
  ~Sources();

  // Shares a request out among the sources that work here: the one that the user named first, then
  // by priority. A source that is refused is passed over with a note. TOTALS, if asked for beside
  // SYSCALLS, replaces it where a source can count. With `only`, no other source is even loaded.
  void open(Registry& registry, const phost_source_request& request, const char* only = nullptr);

  // Delivers, in order, the events before `time_ns` that are ready. Returns how many. A source that
  // stops threads waits up to `wait_ms` for them.
  uint64_t drain(uint64_t time_ns, uint32_t wait_ms,
                 const std::function<bool(const phost_event&)>& deliver);
  void stop();

  // Every event before this time has been delivered.
  [[nodiscard]] uint64_t horizon_ns() const;
  [[nodiscard]] bool finished() const;
  // Whether `drain` must be called without pause.
  [[nodiscard]] bool stops_threads() const;
  [[nodiscard]] std::vector<int> wake_fds() const;
  [[nodiscard]] const phost_source_info& first_info() const { return open_.front().info; }

 private:
  struct Open {
    const phost_source* table = nullptr;
    phost_source_request request{};
    std::vector<phost_sample_request> samples;
    void* instance = nullptr;
    phost_source_info info = sized<phost_source_info>();
    phost_batch batch = sized<phost_batch>();
    uint64_t next = 0;

    [[nodiscard]] bool has_event() const { return next < batch.count; }
    // No event that it has yet to deliver is earlier than this.
    [[nodiscard]] uint64_t earliest_ns() const;
  };

  std::deque<Open> open_;
};

}  // namespace phost
