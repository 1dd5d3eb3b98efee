#include "scope.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include "number_list.hpp"
#include "procfs/tasks.hpp"

namespace phost::perf {
namespace {

bool contains(std::span<const int32_t> ids, int32_t id) {
  return std::ranges::find(ids, id) != ids.end();
}

}  // namespace

std::vector<int32_t> online_cpus() {
  static const auto list = procfs::read_line("/sys/devices/system/cpu/online");
  if (list) {
    return expand_number_list(*list);
  }
  return expand_number_list(fmt::format("0-{}", ::sysconf(_SC_NPROCESSORS_ONLN) - 1));
}

void set_filter(const EventType& type, int event) {
  if (type.filter.empty() || ::ioctl(event, PERF_EVENT_IOC_SET_FILTER, type.filter.c_str()) == 0) {
    return;
  }
  std::string fields;
  for (const tracepoint::Field& field : type.tracepoint->fields()) {
    fields += fmt::format("{}, ", field.name());
  }
  throw Error(PHOST_BAD_INPUT,
              fmt::format("the kernel rejects the filter '{}' for '{}'", type.filter, type.label),
              fmt::format("compare {}common_pid with ==, !=, <, >, & or ~, and join with && or ||",
                          fields));
}

Scope::Scope(const phost_target& target) : target_(target), cpus_(online_cpus()) {
  const std::span<const int32_t> chosen = procfs::as_span(target.cpus);
  for (const int32_t cpu : chosen) {
    if (!contains(cpus_, cpu)) {
      throw Error(PHOST_BAD_INPUT, fmt::format("processor {} is not online", cpu),
                  "/sys/devices/system/cpu/online lists those that are");
    }
  }
  std::erase_if(cpus_, [&](int32_t cpu) { return !chosen.empty() && !contains(chosen, cpu); });

  if (target.cgroup != nullptr) {
    if (target.kind != PHOST_TARGET_SYSTEM || target.uid >= 0) {
      throw Error(PHOST_BAD_INPUT, "perf events cannot be narrowed to both a cgroup and processes",
                  "use -G with -a or -C, and without -p, -t and -u");
    }
    cgroup_ = Descriptor(::open(target.cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!cgroup_) {
      throw os_error(fmt::format("cannot open the cgroup {}", target.cgroup));
    }
  }
}

std::vector<Scope::Task> Scope::new_tasks() {
  std::vector<Task> tasks;
  if (target_.kind == PHOST_TARGET_SYSTEM && target_.uid < 0) {
    tasks.push_back(every_task);
  } else if (target_.kind == PHOST_TARGET_WORKLOAD) {
    tasks.push_back({target_.pids.ids[0], true});
  } else {
    for (const procfs::Thread& thread : procfs::threads_of(target_)) {
      const bool alone = contains(procfs::as_span(target_.tids), thread.tid) &&
                         !contains(procfs::as_span(target_.pids), thread.pid);
      tasks.push_back({thread.tid, !alone || target_.inherit != 0});
    }
  }
  std::erase_if(tasks, [&](const Task& task) { return !given_.insert(task.id).second; });
  return tasks;
}

std::vector<int32_t> Scope::cpus_for(const EventType& type) const {
  std::vector<int32_t> cpus = cpus_;
  std::erase_if(cpus, [&](int32_t cpu) { return !type.cpus.empty() && !contains(type.cpus, cpu); });
  return cpus;
}

Place Scope::place(const Task& task, int32_t cpu) const { return {task.id, cpu, cgroup_.get()}; }

void Scope::adapt(perf_event_attr& attr, const Task& task) const {
  attr.disabled = 1;
  attr.enable_on_exec = !needs_enabling(task);
  attr.inherit = task.follows_threads;
  attr.inherit_thread = task.follows_threads && target_.inherit == 0;
}

bool Scope::needs_enabling(const Task& task) const {
  return target_.kind != PHOST_TARGET_WORKLOAD || task.id == every_task.id;
}

Descriptor Scope::open(const std::string& name, perf_event_attr& attr, const Place& place,
                       int group) const {
  Descriptor event = open_event(attr, place, group);
  const int error = errno;
  // A process that has gained privilege, such as ssh-agent, is closed to its own user.
  const bool closed = error == EACCES && target_.uid == ::getuid() && attr.exclude_kernel != 0;
  if (event || (place.task > 0 && (error == ESRCH || closed))) {
    return event;
  }
  if (place.cgroup >= 0 && (error == ENOENT || error == EBADF)) {
    throw Error(PHOST_BAD_INPUT,
                fmt::format("{} is not a cgroup that perf events can follow", target_.cgroup),
                "name one in the hierarchy that has the perf_event controller");
  }
  throw open_failure(name, attr, place, error);
}

Descriptor Scope::open_probe(const EventType& type, const ProbeSite& site, perf_event_attr& attr,
                             const Place& place) const {
  // The kernel follows this pointer again whenever a task inherits the event, in that task's
  // memory, and fails its fork. So a probe is never inherited.
  attr.config1 = reinterpret_cast<uintptr_t>(site.name.c_str());
  attr.config2 = site.offset;
  attr.inherit = attr.inherit_thread = 0;
  Descriptor event = open_event(attr, place);
  const int error = errno;
  if (event || error == ESRCH) {
    return event;
  }
  if (error == EOPNOTSUPP && attr.branch_sample_type != 0) {
    throw open_failure(type.label, attr, place, error);
  }
  const bool refused = error == EACCES || error == EPERM;
  throw os_error(
      fmt::format("cannot place the probe '{}' at {}+{:#x}", type.label, site.name, site.offset),
      error,
      refused ? "run as root: probes need CAP_SYS_ADMIN"
              : "name a function that exists, is not inlined everywhere, and may be probed");
}

}  // namespace phost::perf
