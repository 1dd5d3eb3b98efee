// The processes and threads that exist now. Any of them can be gone a moment later.
#pragma once

#include <phost/draft/target.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace phost::procfs {

struct Thread {
  int32_t pid;
  int32_t tid;
  int32_t parent_pid;
  uint32_t uid;  // the real one
  std::string comm;
};

inline std::span<const int32_t> as_span(phost_ids ids) { return {ids.ids, ids.count}; }

struct NamespaceId {
  uint64_t device;
  uint64_t inode;
};

// This process's PID namespace, unless that is the machine's first, whose ids the kernel uses.
std::optional<NamespaceId> inner_pid_namespace();

std::vector<int32_t> process_ids();

// The leader comes first. Empty if there is no such process.
std::vector<int32_t> thread_ids(int32_t pid);

std::optional<Thread> read_thread(int32_t tid);

// The threads that a target names, each once, with those of a process adjacent. For the whole
// system it is every thread but those of excluded processes and other users; the cgroup is not
// looked at. Throws if a named process or thread does not exist.
std::vector<Thread> threads_of(const phost_target& target);

}  // namespace phost::procfs
