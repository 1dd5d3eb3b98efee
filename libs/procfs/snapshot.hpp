// The state before tracing began, as events of time 0 that a source delivers first.
#pragma once

#include <phost/draft/event.h>
#include <phost/plugin.h>

#include <deque>

#include "mappings.hpp"
#include "tasks.hpp"

namespace phost::procfs {

// Take it after live events have begun to flow, so that no change falls between the two.
class Snapshot {
 public:
  Snapshot() = default;
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  // Describes threads_of(target). Each process has a FORK, an EXEC that names it and drops what
  // the FORK inherited, and its MAPPINGs; each further thread has a FORK and a COMM. A workload
  // has no mappings, since its exec is about to replace them. A timeout is noted to the user.
  void add_target(const phost_host& host, const phost_target& target);
  void add_kernel();

  // Valid until the next change.
  [[nodiscard]] std::span<const phost_event* const> events() const { return events_; }

 private:
  struct Entry {
    phost_event event;
    phost_fork fork;
    Mapping mapping;
  };

  Entry& add(uint32_t kind, const Thread& thread);
  void add_thread(const Thread& thread);
  void add_mappings(const Thread& process, std::vector<Mapping> mappings);

  std::deque<Entry> entries_;
  std::vector<const phost_event*> events_;
};

}  // namespace phost::procfs
