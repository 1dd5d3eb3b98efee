#include "requirements.hpp"

#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/self_test.hpp>

#include "procfs/bpf_call.hpp"
#include "procfs/kernel_file.hpp"
#include "procfs/tracefs.hpp"

namespace phost::self_tests {
namespace {

bool has_capability(unsigned number) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3]{};
  syscall(SYS_capget, &header, sets);
  return (sets[CAP_TO_INDEX(number)].effective & CAP_TO_MASK(number)) != 0;
}

// Takes the result of a call that makes a descriptor.
void require_descriptor(long result, const char* refusal, const char* remedy) {
  const int number = errno;
  const Descriptor made(static_cast<int>(result));
  if (!made) {
    throw Error(PHOST_UNSUPPORTED, os_error(refusal, number).what(), remedy);
  }
}

void require_privilege() { skip_unless(has_capability(CAP_SYS_ADMIN), "needs root"); }

}  // namespace

void require_perf_events() {
  perf_event_attr attr{};
  attr.type = PERF_TYPE_SOFTWARE;
  attr.size = sizeof attr;
  attr.config = PERF_COUNT_SW_TASK_CLOCK;
  attr.exclude_kernel = 1;
  require_descriptor(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0), "perf_event is refused",
                     "run as root, or set kernel.perf_event_paranoid to 2");
}

void require_bpf() {
  if (!has_capability(CAP_BPF) || !has_capability(CAP_PERFMON)) {
    require_privilege();
  }
  const int ring = procfs::bpf(BPF_MAP_CREATE, [](bpf_attr& request) {
    request.map_type = BPF_MAP_TYPE_RINGBUF;
    request.max_entries = getpagesize();
  });
  require_descriptor(ring, "a BPF ring buffer is refused", "");
}

void require_ptrace() {
  const pid_t child = fork();
  if (child == 0) {
    _exit(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  skip_unless(status == 0, "ptrace is refused; see kernel.yama.ptrace_scope");
}

void require_uprobes() {
  require_privilege();
  require_perf_events();
  skip_unless(procfs::read_file("/sys/bus/event_source/devices/uprobe/type").has_value(),
              "this kernel has no uprobes");
}

void require_tracepoints() {
  require_privilege();
  require_perf_events();
  procfs::tracefs();
}

}  // namespace phost::self_tests
