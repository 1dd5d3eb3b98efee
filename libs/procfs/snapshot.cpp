#include "snapshot.hpp"

#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>

namespace phost::procfs {
namespace {

// A leader that has exited before its other threads shows no mappings of its own.
Mappings process_mappings(int32_t pid, uint32_t timeout_ms) {
  Mappings mappings = read_mappings(pid, timeout_ms);
  if (mappings.list.empty() && !mappings.timed_out) {
    if (const std::vector<int32_t> tids = thread_ids(pid); tids.size() > 1) {
      return read_mappings(tids[1], timeout_ms);
    }
  }
  return mappings;
}

}  // namespace

void Snapshot::add_target(const phost_host& host, const phost_target& target) {
  int32_t described = 0;
  for (const Thread& thread : threads_of(target)) {
    if (std::exchange(described, thread.pid) != thread.pid) {
      const Thread leader =
          thread.tid == thread.pid ? thread : read_thread(thread.pid).value_or(thread);
      add_thread(leader);
      if (target.kind != PHOST_TARGET_WORKLOAD) {
        Mappings mappings = process_mappings(thread.pid, target.proc_map_timeout_ms);
        if (mappings.timed_out) {
          const std::string message = "reading the mappings of process " +
                                      std::to_string(thread.pid) +
                                      " timed out; raise --proc-map-timeout to name all its frames";
          host.note(&host, message.c_str());
        }
        add_mappings(leader, std::move(mappings.list));
      }
    }
    if (thread.tid != thread.pid) {
      add_thread(thread);
    }
  }
}

void Snapshot::add_kernel() { add_mappings({.pid = -1}, kernel_mappings()); }

Snapshot::Entry& Snapshot::add(uint32_t kind, const Thread& thread) {
  Entry& entry = entries_.emplace_back();
  entry.event = {
      .size = sizeof(phost_event), .kind = kind, .pid = thread.pid, .tid = thread.tid, .cpu = -1};
  thread.comm.copy(entry.event.comm, sizeof entry.event.comm - 1);
  events_.push_back(&entry.event);
  return entry;
}

void Snapshot::add_thread(const Thread& thread) {
  const bool leads = thread.tid == thread.pid;
  const int32_t parent = leads ? thread.parent_pid : thread.pid;
  Entry& entry = add(PHOST_EVENT_FORK, thread);
  entry.fork = {.size = sizeof(phost_fork), .parent_pid = parent, .parent_tid = parent};
  entry.event.detail = &entry.fork;
  add(leads ? PHOST_EVENT_EXEC : PHOST_EVENT_COMM, thread);
}

void Snapshot::add_mappings(const Thread& process, std::vector<Mapping> mappings) {
  for (Mapping& mapping : mappings) {
    Entry& entry = add(PHOST_EVENT_MAPPING, process);
    entry.mapping = std::move(mapping);
    entry.event.detail = &entry.mapping.detail;
    entry.event.payload = as_abi(as_bytes(entry.mapping.path));
  }
}

}  // namespace phost::procfs
