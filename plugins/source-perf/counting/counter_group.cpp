#include "counter_group.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "events/fallbacks.hpp"
#include "kernel/background_close.hpp"

namespace phost::perf {
namespace {

bool is_refusal(int error) { return error == EACCES || error == EPERM; }

// Tries user space alone if the kernel's side is refused. On failure errno says why.
Descriptor open_permitted(EventType& type, perf_event_attr attr, const Place& place, int leader) {
  Descriptor event = open_event(attr, place, leader);
  const int first = errno;
  if (event || !is_refusal(first) || type.chose_privilege || attr.exclude_kernel != 0) {
    return event;
  }
  attr.exclude_kernel = attr.exclude_hv = 1;
  event = open_event(attr, place, leader);
  if (event) {
    narrow_to_user(type);
  } else if (errno == EINVAL || errno == EOPNOTSUPP) {
    errno = first;  // Its PMU cannot leave the kernel out.
  }
  return event;
}

// A PMU outside the cores sees no tasks, so it counts all that happens.
phost_target reach_of(const EventType& leader, phost_target target) {
  if (leader.uncore) {
    target.kind = PHOST_TARGET_SYSTEM;
    target.cpus = {};
  }
  return target;
}

}  // namespace

CounterGroup::CounterGroup(std::span<EventType* const> members, const phost_target& target,
                           bool delayed)
    : delayed_(delayed), grouped_(members.size() > 1) {
  const phost_target reach = reach_of(*members.front(), target);
  Scope scope(reach);
  const std::vector<int32_t> cpus = reach.kind == PHOST_TARGET_SYSTEM
                                        ? scope.cpus_for(*members.front())
                                        : std::vector<int32_t>{-1};
  // Listed once only: a later thread may have inherited the events, and would count twice.
  for (const Scope::Task& task : scope.new_tasks()) {
    for (const int32_t cpu : cpus) {
      open_site(members, scope, task, cpu);
    }
  }
}

CounterGroup::~CounterGroup() {
  std::vector<Descriptor> slow;
  for (Opened& event : opened_) {
    if (event.type->kind != PHOST_TYPE_COUNTER) {
      slow.push_back(std::move(event.fd));
    }
  }
  close_in_background(std::move(slow));
}

perf_event_attr CounterGroup::attr_for(const EventType& type, const Scope& scope,
                                       const Scope::Task& task) const {
  perf_event_attr attr = type.attributes;
  attr.sample_period = attr.freq = attr.branch_sample_type = 0;
  attr.precise_ip = type.most_precise ? 0 : attr.precise_ip;
  attr.sample_type = PERF_SAMPLE_IDENTIFIER;
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                     (grouped_ ? PERF_FORMAT_ID | PERF_FORMAT_GROUP : 0);
  scope.adapt(attr, task);
  attr.enable_on_exec &= !delayed_;
  return attr;
}

void CounterGroup::open_site(std::span<EventType* const> members, const Scope& scope,
                             const Scope::Task& task, int32_t cpu) {
  const Place place = places_.emplace_back(scope.place(task, cpu));
  const Site empty{.needs_enabling = delayed_ || scope.needs_enabling(task)};
  Site site = empty;
  for (EventType* type : members) {
    if (failures_.contains(type)) {
      continue;
    }
    perf_event_attr attr = attr_for(*type, scope, task);
    if (!site.events.empty()) {
      perf_event_attr follower = attr;
      follower.disabled = follower.enable_on_exec = 0;
      const int leader = opened_[site.events.front()].fd.get();
      if (Descriptor event = open_permitted(*type, follower, place, leader)) {
        keep(site, *type, place, std::move(event));
        continue;
      }
    }
    // For a follower, this tells a fault of the event from one of the group.
    Descriptor event = open_permitted(*type, attr, place, -1);
    if (!event) {
      note_failure(*type, place, errno);
    } else if (site.events.empty() || type->weak) {
      keep(site.events.empty() ? site : sites_.emplace_back(empty), *type, place, std::move(event));
    } else {
      failures_[type] = {PHOST_COUNT_NEVER_RAN,
                         Error(PHOST_UNSUPPORTED,
                               fmt::format("the event '{}' does not fit in its group", type->label),
                               "take it out of the braces, or put :W after them")};
    }
  }
  if (!site.events.empty()) {
    sites_.push_back(std::move(site));
  }
}

void CounterGroup::note_failure(const EventType& type, const Place& place, int error) {
  const Error reason = open_failure(type.label, type.attributes, place, error);
  if (is_refusal(error)) {
    failures_[&type] = {PHOST_COUNT_NOT_PERMITTED, reason};
  } else if (error == ENOSPC || error == EBUSY) {  // Others hold the breakpoints or the PMU.
    failures_[&type] = {PHOST_COUNT_NEVER_RAN, reason};
  } else if (reason.status() == PHOST_UNSUPPORTED) {
    failures_[&type] = {PHOST_COUNT_UNSUPPORTED};
  } else if (error != ESRCH) {  // A thread may end at any time.
    throw Error(reason);
  }
}

void CounterGroup::keep(Site& site, const EventType& type, const Place& place, Descriptor fd) {
  set_filter(type, fd.get());
  site.events.push_back(opened_.size());
  opened_.push_back({&type, place.task, place.cpu, std::move(fd)});
}

const CounterGroup::Failure* CounterGroup::failure_of(const EventType& type) const {
  const auto found = failures_.find(&type);
  return found != failures_.end() ? &found->second : nullptr;
}

void CounterGroup::enable() const {
  for (const Site& site : sites_) {
    if (site.needs_enabling) {
      ::ioctl(opened_[site.events.front()].fd.get(), PERF_EVENT_IOC_ENABLE, 0);
    }
  }
}

// One event reads as its value and two times. A group has its size in the place of the value, and
// then a value and an id for each member.
void CounterGroup::refresh() {
  std::vector<uint64_t> words;
  for (const Site& site : sites_) {
    const Opened& leader = opened_[site.events.front()];
    words.resize(3 + (grouped_ ? 2 * site.events.size() : 0));
    ssize_t length = 0;
    // ECHILD: a child's copy of the group is being taken apart as it exits.
    for (int tries = 0; tries < 1000; ++tries) {
      length = ::read(leader.fd.get(), words.data(), words.size() * sizeof words[0]);
      if (length >= 0 || errno != ECHILD) {
        break;
      }
      ::usleep(1000);
    }
    if (length < 0) {
      throw os_error(fmt::format("cannot read the event '{}'", leader.type->label));
    }
    for (size_t i = 0; i < site.events.size(); ++i) {
      Opened& event = opened_[site.events[i]];
      if (length == 0) {  // A pinned event has lost its counter for good.
        failures_[event.type] = {PHOST_COUNT_NEVER_RAN};
      } else {
        event.total = {words[grouped_ ? 3 + 2 * i : 0], words[1], words[2]};
      }
    }
  }
}

}  // namespace phost::perf
