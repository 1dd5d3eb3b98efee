// Turning ptrace stops into events.
#pragma once

#include <unordered_map>

#include "new_mappings.hpp"
#include "plans.hpp"
#include "stack_copier.hpp"
#include "stops.hpp"
#include "thread-capture/capturer.hpp"

namespace phost::tracing {

class Tracer {
 public:
  // Seizes the target. With `filtered`, it is a workload that will install our seccomp filter.
  Tracer(const phost_source_request& request, std::span<const AbiPlans> abis, bool filtered,
         Batch& batch);

  // Fills the batch for about this long.
  void run(uint32_t wait_ms);
  // Deals with what has already happened, and from then on lets threads run without any events.
  void stop();
  // After `stop`: keeps filtered threads running until the last has ended.
  void linger();

 private:
  struct Thread {
    Tracee tracee;
    std::optional<Syscall> call;  // from entry to exit
    Role role = Role::none;       // of that call
    int32_t entry_tid = 0;        // likewise; an exec can change the thread's
    uint64_t comm_read_ns = 0;
    StackCopier stack;
  };

  void release_held();
  void handle(Stop stop);
  Thread* adopt(int32_t tid);
  void resume(const Thread& thread, int signal);

  void on_syscall(Thread& thread);
  void on_entry(Thread& thread, uint32_t audit_arch, uint64_t number, const uint64_t* arguments);
  Bytes capture(Thread& thread, std::optional<int64_t> result);
  void on_exit(Thread& thread, int64_t result);
  void on_signal(Thread& thread);
  void on_exec(Thread& leader);
  void on_end(int32_t tid, int status);

  void report_mappings(const Thread& thread, std::span<const procfs::Mapping> mappings);
  void refresh_comm(Thread& thread);
  void report_status(const Tracee& tracee, int status, bool last);
  phost_event& add(uint32_t kind, const Tracee& tracee, const void* detail = nullptr);
  [[nodiscard]] bool wants(uint32_t feed) const { return (feeds_ & feed) != 0; }

  const phost_source_request& request_;
  std::span<const AbiPlans> abis_;
  Batch& batch_;
  Capturer capturer_;
  Stops stops_;
  std::unordered_map<int32_t, Thread> threads_;
  NewMappings mappings_;

  uint32_t feeds_;
  bool started_;  // a workload's events start with its exec
  bool filter_works_ = false;
  // A traced program has a filter of its own, whose refusals outrank ours and would hide calls.
  bool filter_outranked_ = false;
  // Stays stopped until the host has opened the files that it mapped, through its own /proc.
  std::optional<int32_t> held_;
};

}  // namespace phost::tracing
