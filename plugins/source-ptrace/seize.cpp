#include "seize.hpp"

#include <sys/ptrace.h>

#include <phost/cxx/error.hpp>
#include <procfs/kernel_file.hpp>
#include <set>

namespace phost::tracing {
namespace {

uintptr_t options_for(const phost_target& target, bool filtered) {
  uintptr_t options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE;
  if (target.inherit != 0) {
    options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
  }
  // Without its tracer, each call that the filter picks would fail with ENOSYS.
  if (filtered) {
    options |= PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL;
  }
  return options;
}

// Returns if the thread has merely ended.
void explain_refusal(const procfs::Thread& thread, int number) {
  constexpr std::string_view tracer_key = "\nTracerPid:\t";
  const std::string status =
      procfs::read_file("/proc/" + std::to_string(thread.tid) + "/status").value_or("");
  const size_t tracer_at = status.find(tracer_key);
  if (number == ESRCH || tracer_at == std::string::npos || status.contains("\nState:\tZ") ||
      status.contains("\nState:\tX")) {
    return;
  }
  const std::string attempt = "cannot trace process " + std::to_string(thread.pid) + " with ptrace";
  if (const auto tracer = procfs::leading_number<int32_t>(
          std::string_view(status).substr(tracer_at + tracer_key.size()));
      tracer != 0) {
    throw Error(PHOST_NOT_PERMITTED,
                attempt + ": process " + std::to_string(tracer) + " already traces it",
                "end that tracer or debugger, or run phost as root, where BPF works beside it");
  }
  const bool restricted =
      procfs::read_line("/proc/sys/kernel/yama/ptrace_scope").value_or("0") != "0";
  throw os_error(attempt, number,
                 restricted ? "run phost as root, or set the sysctl kernel.yama.ptrace_scope to 0"
                            : "run phost as the process's user or as root; a container must allow "
                              "ptrace");
}

}  // namespace

std::vector<procfs::Thread> seize(const phost_target& target, bool filtered) {
  std::vector<procfs::Thread> seized;
  std::set<int32_t> tried;
  // A thread that is not yet seized can make another, so look until no new one turns up. Those made
  // by seized threads are traced already, which PTRACE_INTERRUPT reveals by succeeding.
  for (bool found_new = true; found_new;) {
    found_new = false;
    for (const procfs::Thread& thread : procfs::threads_of(target)) {
      if (!tried.insert(thread.tid).second) {
        continue;
      }
      const bool is_new =
          ptrace(PTRACE_SEIZE, thread.tid, nullptr, options_for(target, filtered)) == 0;
      const int number = errno;
      if (ptrace(PTRACE_INTERRUPT, thread.tid, nullptr, nullptr) == 0) {
        seized.push_back(thread);
      } else if (!is_new) {
        explain_refusal(thread, number);
      }
      found_new = found_new || (is_new && target.kind != PHOST_TARGET_WORKLOAD);
    }
  }
  return seized;
}

}  // namespace phost::tracing
