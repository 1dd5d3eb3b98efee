// Perf events that count together, opened at every place of a target.
#pragma once

#include <phost/draft/cgroup_counters.h>
#include <phost/draft/counters.h>

#include <map>
#include <optional>
#include <span>

#include "kernel/scope.hpp"

namespace phost::perf {

class CounterGroup {
 public:
  struct Opened {
    const EventType* type;
    int32_t task;  // or -1
    int32_t cpu;   // or -1
    Descriptor fd;
    phost_raw_count total;  // as of the last refresh
  };
  // Why a member is not counted, where that is not simply that the machine lacks it.
  struct Failure {
    uint32_t state;
    std::optional<Error> reason;
  };

  // Narrows a member to user space, and its label with it, if nothing more is permitted.
  CounterGroup(std::span<EventType* const> members, const phost_target& target, bool delayed);
  CounterGroup(const CounterGroup&) = delete;
  CounterGroup& operator=(const CounterGroup&) = delete;
  ~CounterGroup();

  void enable() const;
  void refresh();

  [[nodiscard]] const std::vector<Opened>& opened() const { return opened_; }
  [[nodiscard]] const Failure* failure_of(const EventType& type) const;
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }

 private:
  // The members as the kernel groups them at one place, by their positions in `opened_`.
  struct Site {
    std::vector<size_t> events;
    bool needs_enabling;
  };

  void open_site(std::span<EventType* const> members, const Scope& scope, const Scope::Task& task,
                 int32_t cpu);
  [[nodiscard]] perf_event_attr attr_for(const EventType& type, const Scope& scope,
                                         const Scope::Task& task) const;
  void note_failure(const EventType& type, const Place& place, int error);
  void keep(Site& site, const EventType& type, const Place& place, Descriptor fd);

  bool delayed_;
  bool grouped_;
  std::vector<Place> places_;
  std::vector<Opened> opened_;
  std::vector<Site> sites_;
  std::map<const EventType*, Failure> failures_;
};

}  // namespace phost::perf
