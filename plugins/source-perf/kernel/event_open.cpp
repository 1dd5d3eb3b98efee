#include "event_open.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <ctime>

#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

bool raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) {
    return false;
  }
  limit.rlim_cur = limit.rlim_max;
  return ::setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

// Drops the newest feature in use, and returns false if there is none.
bool drop_newest_feature(perf_event_attr& attr) {
  const bool inherits_reads = attr.inherit != 0 && (attr.sample_type & PERF_SAMPLE_READ) != 0;
  if (!inherits_reads && (attr.read_format & PERF_FORMAT_LOST) != 0) {  // Linux 6.0
    attr.read_format &= ~uint64_t{PERF_FORMAT_LOST};
  } else if (inherits_reads || attr.inherit_thread != 0) {  // 6.12, and 5.13
    attr.inherit = attr.inherit_thread = 0;
  } else if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) {  // 5.7
    attr.branch_sample_type &= ~uint64_t{PERF_SAMPLE_BRANCH_HW_INDEX};
  } else {
    return false;
  }
  return true;
}

Error refusal(const std::string& attempt, const perf_event_attr& attr, const Place& place,
              int error) {
  const std::string level =
      procfs::read_line("/proc/sys/kernel/perf_event_paranoid").value_or("unknown");
  const int needed = place.task == -1 ? 0 : attr.exclude_kernel == 0 ? 1 : 2;
  if (procfs::leading_number<int>(level) > needed) {
    return os_error(attempt, error,
                    fmt::format("run as root, or lower kernel.perf_event_paranoid from {} to {}",
                                level, needed));
  }
  return os_error(attempt, error,
                  "run as root; a container must allow perf_event_open, and other users' "
                  "processes, probes and most tracepoints need CAP_PERFMON or more");
}

}  // namespace

Descriptor open_event(perf_event_attr& attr, const Place& place, int group) {
  const bool by_cgroup = place.cgroup >= 0;
  for (perf_event_attr tried = attr;;) {
    Descriptor event(static_cast<int>(
        ::syscall(SYS_perf_event_open, &tried, by_cgroup ? place.cgroup : place.task, place.cpu,
                  group, PERF_FLAG_FD_CLOEXEC | (by_cgroup ? PERF_FLAG_PID_CGROUP : 0))));
    const int error = errno;
    if (event) {
      attr = tried;
      return event;
    }
    if (!(error == EMFILE && raise_descriptor_limit()) &&
        !(error == EINVAL && drop_newest_feature(tried))) {
      errno = error;
      return event;
    }
  }
}

Error open_failure(const std::string& name, const perf_event_attr& attr, const Place& place,
                   int error) {
  const std::string attempt = fmt::format("cannot open the event '{}'", name);
  const auto unsupported = [&](const char* cause, const char* remedy) {
    return Error(PHOST_UNSUPPORTED, cause, remedy).context(attempt);
  };
  if (error == EACCES || error == EPERM) {
    return refusal(attempt, attr, place, error);
  }
  if (error == EMFILE) {
    return os_error(attempt, error, "raise `ulimit -n`, or ask for fewer events or threads");
  }
  if (error == ENOSYS) {
    return unsupported("perf_event_open is not available", "use a kernel with CONFIG_PERF_EVENTS");
  }
  const bool absent = error == ENOENT || error == ENODEV || error == ENXIO;
  if ((attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0 &&
      (absent || error == EOPNOTSUPP || error == EINVAL)) {
    return (attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0
               ? unsupported("this machine has no LBR call stacks for it",
                             "use --call-graph dwarf, which needs no hardware support")
               : unsupported("this machine has no branch records (LBR) for it",
                             "leave out -b and -j; --call-graph dwarf gives callers without them");
  }
  if (attr.type == PERF_TYPE_BREAKPOINT && (error == ENOSPC || error == EINVAL)) {
    return unsupported("the processor cannot set this breakpoint",
                       "use few breakpoints, each aligned to its length; some processors cannot "
                       "watch reads alone");
  }
  if (attr.precise_ip != 0 && (error == EOPNOTSUPP || error == EINVAL)) {
    return unsupported("this machine cannot sample it so precisely",
                       "use :P for the best precision that there is");
  }
  if (absent) {
    return unsupported("this machine does not have it",
                       "task-clock works everywhere, also where there are no hardware counters");
  }
  if (error == EOPNOTSUPP || error == EINVAL) {
    return unsupported("the kernel cannot sample it as asked",
                       "some PMUs only count, and some take no modifiers or cannot share a group");
  }
  return os_error(attempt, error);
}

perf_event_attr dummy_attr() {
  perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .size = sizeof attr};
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.disabled = attr.exclude_kernel = attr.exclude_hv = attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  return attr;
}

}  // namespace phost::perf
