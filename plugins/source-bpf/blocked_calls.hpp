// The calls that threads are already blocked in when phost attaches.
#pragma once

#include <phost/draft/source.h>

#include <deque>
#include <map>
#include <vector>

#include "thread-capture/capturer.hpp"

namespace phost::bpf {

// A process that hangs is the commonest reason to attach, and its call has no entry to trace. /proc
// tells which call it is without disturbing the thread, and the BPF programs are told to send its
// exit.
class BlockedCalls {
 public:
  // Once the programs are attached. `map_fd` takes a struct blocked_call for each thread.
  void find(const phost_source_request& request, int map_fd);
  // The programs have seen this thread run since, and know better.
  void forget(int32_t tid) {
    if (!waiting_.empty()) {
      waiting_.erase(tid);
    }
  }
  // The next entry, which lives as long as this object, or null.
  const phost_event* next(uint64_t time_ns);

 private:
  struct Entry {
    phost_event event;
    tracing::Syscall call;
    std::vector<uint8_t> captures;
    phost_registers registers;
    std::vector<uint8_t> stack_bytes;
    phost_memory memory;
    phost_stack_sample stack;
  };

  static void copy_stack(const tracing::Tracee& thread, uint64_t sp, uint64_t pc, Entry& entry);

  std::deque<Entry> entries_;
  std::map<int32_t, Entry*> waiting_;
};

}  // namespace phost::bpf
