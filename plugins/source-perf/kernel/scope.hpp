// The places at which an event must be opened to cover a target.
#pragma once

#include <phost/draft/target.h>

#include <set>
#include <vector>

#include "event_open.hpp"
#include "events/event_type.hpp"

namespace phost::perf {

std::vector<int32_t> online_cpus();

// Gives an open event its type's filter, if there is one.
void set_filter(const EventType& type, int event);

class Scope {
 public:
  // A thread, or every task.
  struct Task {
    int32_t id;
    bool follows_threads;
  };

  explicit Scope(const phost_target& target);

  // The target's tasks that no earlier call gave.
  std::vector<Task> new_tasks();
  // The target's processors that also serve the type.
  [[nodiscard]] std::vector<int32_t> cpus_for(const EventType& type) const;
  [[nodiscard]] const std::vector<int32_t>& cpus() const { return cpus_; }

  [[nodiscard]] Place place(const Task& task, int32_t cpu) const;
  // Makes an event start disabled, and follow what the target says from `task`.
  void adapt(perf_event_attr& attr, const Task& task) const;
  // Whether the caller has to enable what it opened for a task, which no exec will do.
  [[nodiscard]] bool needs_enabling(const Task& task) const;

  // No descriptor if the thread has ended, or is one of a user's that cannot be observed. Throws
  // on any other failure.
  Descriptor open(const std::string& name, perf_event_attr& attr, const Place& place,
                  int group = -1) const;
  // The same for one site of a probe.
  Descriptor open_probe(const EventType& type, const ProbeSite& site, perf_event_attr& attr,
                        const Place& place) const;

  static constexpr Task every_task = {-1, false};

 private:
  phost_target target_;
  std::vector<int32_t> cpus_;
  Descriptor cgroup_;
  std::set<int32_t> given_;
};

}  // namespace phost::perf
