// Every perf event that a request takes, opened and writing to the rings.
#pragma once

#include <phost/draft/source.h>

#include <map>

#include "kernel/scope.hpp"
#include "ring_set.hpp"

namespace phost::perf {

// Whether the request has a probe. A probe cannot be inherited, so it is opened for all tasks, and
// the source picks out the target's by following its forks.
bool has_probe(const phost_source_request& request);

class OpenEvents {
 public:
  OpenEvents(const phost_host& host, const phost_source_request& request, const RingSet& rings,
             RecordDecoder& decoder);
  OpenEvents(const OpenEvents&) = delete;
  OpenEvents& operator=(const OpenEvents&) = delete;
  ~OpenEvents();

  // Whether a thread may have both inherited an event and been given its own.
  [[nodiscard]] bool overlap() const { return overlap_; }
  void disable() const;
  // How many records did not fit, by the kernel's own count. 0 before Linux 6.0.
  [[nodiscard]] uint64_t lost(Channel channel) const;

 private:
  struct Plan {
    std::string name;
    perf_event_attr attr;
    const EventType* type = nullptr;  // null for a tracker
    const ProbeSite* site = nullptr;
    Channel channel = Channel::samples;
    std::vector<int32_t> cpus;
    const Stream* stream = nullptr;  // once it is open somewhere
  };

  struct Opened {
    Descriptor fd;
    const Plan* plan;
    bool leads;
  };

  void track_changes(const phost_target& target);
  void cover(Scope& scope, const std::vector<Plan*>& plans, bool may_grow);
  void open_all(const Scope& scope, const std::vector<Plan*>& plans, const Scope::Task& task);
  int open_one(const Scope& scope, Plan& plan, const Scope::Task& task, int32_t cpu, int group);

  const phost_host& host_;
  const RingSet& rings_;
  RecordDecoder& decoder_;
  std::deque<Plan> plans_;
  std::vector<Opened> opened_;
  bool overlap_ = false;
};

}  // namespace phost::perf
