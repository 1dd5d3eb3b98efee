// phost's side of the ptrace source.
#pragma once

#include <phost/draft/source.h>

#include <phost/cxx/descriptor.hpp>
#include <procfs/snapshot.hpp>

#include "batch.hpp"

namespace phost::tracing {

// The tracer is a process of its own, which works only during `read`. A seccomp filter stays with a
// program for life and needs a tracer for as long, so that process stays behind for daemons that
// the workload started, and if phost is killed. Without a filter it just ends, and the kernel lets
// go of every thread without interrupting any.
class Source {
 public:
  Source(const phost_host& host, const phost_source_request& request, phost_source_info& info);

  void read(uint32_t wait_ms, phost_batch& out);
  void stop();

 private:
  // The tracing process, which is told to stop and waited for unless it lingers.
  class Child {
   public:
    Child(const phost_source_request& request, Batch& batch);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    // Throws what the process failed with.
    void await_answer();
    void order(uint32_t order);

   private:
    Batch::Outcome& outcome_;
    Descriptor channel_;
    pid_t pid_ = -1;
  };

  MemoryMap memory_;
  Batch& batch_;
  Child child_;
  procfs::Snapshot snapshot_;
  bool snapshot_given_ = false;
  bool stopping_ = false;
};

}  // namespace phost::tracing
