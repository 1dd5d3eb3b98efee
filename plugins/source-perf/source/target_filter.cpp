#include "target_filter.hpp"

#include <algorithm>

#include "procfs/tasks.hpp"

namespace phost::perf {

TargetFilter::TargetFilter(const phost_target& target, bool follow_members)
    : target_(target),
      follows_(follow_members && (target.kind != PHOST_TARGET_SYSTEM || target.uid >= 0)) {}

void TargetFilter::add_running_threads() {
  if (!follows_) {
    return;
  }
  for (const procfs::Thread& thread : procfs::threads_of(target_)) {
    // A workload's thread joins at its exec.
    std::set<int32_t>& threads = members_[thread.pid];
    if (target_.kind != PHOST_TARGET_WORKLOAD) {
      threads.insert(thread.tid);
    }
  }
}

bool TargetFilter::is_member(int32_t pid, int32_t tid) const {
  const auto process = members_.find(pid);
  return process != members_.end() && process->second.contains(tid);
}

void TargetFilter::follow(const phost_event& change) {
  if (!follows_) {
    return;
  }
  const auto process = members_.find(change.pid);
  if (change.kind == PHOST_EVENT_FORK) {
    const auto& fork = *static_cast<const phost_fork*>(change.detail);
    const bool whole_process =
        fork.parent_pid == change.pid &&
        std::ranges::count(procfs::as_span(target_.tids), fork.parent_tid) == 0;
    if ((target_.inherit != 0 || whole_process) && is_member(fork.parent_pid, fork.parent_tid)) {
      members_[change.pid].insert(change.tid);
    }
  } else if (process != members_.end() && change.kind == PHOST_EVENT_EXEC) {
    process->second = {change.tid};
  } else if (process != members_.end() && change.kind == PHOST_EVENT_GONE) {
    process->second.erase(change.tid);
    if (process->second.empty()) {
      members_.erase(process);
    }
  }
}

bool TargetFilter::admits(const phost_event& event) const {
  if (std::ranges::count(procfs::as_span(target_.excluded_pids), event.pid) != 0) {
    return false;
  }
  return !follows_ || event.kind != PHOST_EVENT_SAMPLE ||
         static_cast<const phost_sample*>(event.detail)->type->kind != PHOST_TYPE_PROBE ||
         is_member(event.pid, event.tid);
}

}  // namespace phost::perf
