#include "tool_events.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "kernel/number_list.hpp"
#include "procfs/tasks.hpp"

namespace phost::perf {
namespace {

using Subject = Gauge::Subject;
using Value = std::optional<double>;

// Each file has the system's time in the column after the user's.
enum Mode : size_t { user_mode, system_mode };

double column(std::string_view line, size_t index) {
  for (; index > 0; --index) {
    procfs::take_until(line, ' ');
  }
  return static_cast<double>(procfs::leading_number<uint64_t>(line));
}

double ticks_to_ns(double ticks) { return ticks * 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK)); }

// The rest of a file from the word that starts one of its later lines.
std::optional<std::string> text_from(const std::string& path, const std::string& word) {
  const std::optional<std::string> text = procfs::read_file(path);
  const size_t start = text ? text->find("\n" + word + " ") : std::string::npos;
  return start != std::string::npos ? std::optional(text->substr(start + 1)) : std::nullopt;
}

// With the children that it has waited for, if `inherit` is set.
Value task_time(const std::string& folder, Mode mode, bool inherit) {
  const std::optional<std::string> text = procfs::read_file(folder + "/stat");
  if (!text) {
    return std::nullopt;
  }
  const std::string_view after_name = std::string_view(*text).substr(text->rfind(')') + 1);
  return ticks_to_ns(column(after_name, 12 + mode) + (inherit ? column(after_name, 14 + mode) : 0));
}

// Finer than the ticks of /proc, but only there once the child has ended.
Value ended_child_time(int32_t pid, Mode mode) {
  siginfo_t ended{};
  rusage usage{};
  if (syscall(SYS_waitid, P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT, &usage) != 0 ||
      ended.si_pid == 0) {
    return std::nullopt;
  }
  const timeval time = mode == user_mode ? usage.ru_utime : usage.ru_stime;
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
}

Value cpu_time(const Subject& subject, Mode mode) {
  if (!subject.cgroup.empty()) {
    const auto line =
        text_from(subject.cgroup + "/cpu.stat", mode == user_mode ? "user_usec" : "system_usec");
    return line ? Value(column(*line, 1) * 1e3) : std::nullopt;
  }
  const phost_target& target = subject.target;
  if (target.kind == PHOST_TARGET_SYSTEM) {
    // The columns are user, nice and system.
    const auto line = text_from("/proc/stat", fmt::format("cpu{}", subject.cpu));
    return line ? Value(ticks_to_ns(mode == user_mode ? column(*line, 1) + column(*line, 2)
                                                      : column(*line, 3)))
                : std::nullopt;
  }
  if (target.kind == PHOST_TARGET_WORKLOAD && target.inherit != 0) {
    if (const Value time = ended_child_time(target.pids.ids[0], mode)) {
      return time;
    }
  }
  Value sum = 0;
  const auto add = [&](Value time) { sum = sum && time ? Value(*sum + *time) : std::nullopt; };
  for (const int32_t pid : procfs::as_span(target.pids)) {
    add(task_time(fmt::format("/proc/{}", pid), mode, target.inherit != 0));
  }
  for (const int32_t tid : procfs::as_span(target.tids)) {
    add(task_time(fmt::format("/proc/{0}/task/{0}", tid), mode, false));
  }
  return sum;
}

std::vector<int32_t> cpu_list(const std::string& sysfs, const std::string& file) {
  return expand_number_list(procfs::read_line(sysfs + "/devices/system/cpu/" + file).value_or(""));
}

Value unless_zero(size_t count) { return count != 0 ? Value(count) : std::nullopt; }

// How many different sets of neighbours the online processors have.
Value count_sets(const std::string& sysfs, const char* file) {
  std::set<std::vector<int32_t>> sets;
  for (const int32_t cpu : cpu_list(sysfs, "online")) {
    sets.insert(cpu_list(sysfs, fmt::format("cpu{}/topology/{}", cpu, file)));
  }
  sets.erase(std::vector<int32_t>());
  return unless_zero(sets.size());
}

Value smt_on(const std::string& sysfs, const Subject& /*subject*/) {
  return procfs::read_line(sysfs + "/devices/system/cpu/smt/active") == "1";
}

constexpr ToolEvent events[] = {
    {"duration_time", "Nanoseconds that have passed", ToolEvent::wall_time,
     [](const std::string&, const Subject& subject) { return Value(subject.elapsed_ns); }},
    {"user_time", "Nanoseconds run in user space", ToolEvent::cpu_time,
     [](const std::string&, const Subject& subject) { return cpu_time(subject, user_mode); }},
    {"system_time", "Nanoseconds run in the kernel", ToolEvent::cpu_time,
     [](const std::string&, const Subject& subject) { return cpu_time(subject, system_mode); }},
    {"num_cpus", "Logical processors, online or not", ToolEvent::constant,
     [](const std::string& sysfs, const Subject&) {
       return unless_zero(cpu_list(sysfs, "present").size());
     }},
    {"num_cpus_online", "Logical processors that are online", ToolEvent::constant,
     [](const std::string& sysfs, const Subject&) {
       return unless_zero(cpu_list(sysfs, "online").size());
     }},
    {"num_cores", "Cores that are online", ToolEvent::constant,
     [](const std::string& sysfs, const Subject&) {
       return count_sets(sysfs, "thread_siblings_list");
     }},
    {"num_dies", "Dies that are online", ToolEvent::constant,
     [](const std::string& sysfs, const Subject&) { return count_sets(sysfs, "die_cpus_list"); }},
    {"num_packages", "Sockets that are online", ToolEvent::constant,
     [](const std::string& sysfs, const Subject&) {
       return count_sets(sysfs, "package_cpus_list");
     }},
    {"smt_on", "1 if cores run several threads at once", ToolEvent::constant, smt_on},
    {"core_wide", "1 if cores have one thread, or every processor is counted", ToolEvent::constant,
     [](const std::string& sysfs, const Subject& subject) {
       return Value(smt_on(sysfs, subject) == 0 ||
                    (subject.target.kind == PHOST_TARGET_SYSTEM && subject.target.cpus.count == 0));
     }},
    {"target_cpu", "1 if processors are counted, and 0 if processes are", ToolEvent::constant,
     [](const std::string&, const Subject& subject) {
       return Value(subject.target.kind == PHOST_TARGET_SYSTEM);
     }},
};

}  // namespace

std::span<const ToolEvent> tool_events() { return events; }

std::optional<Gauge> find_tool_event(const std::string& sysfs, std::string_view name) {
  for (const ToolEvent& event : events) {
    if (::strcasecmp(event.name, std::string(name).c_str()) == 0) {
      const bool is_time = event.kind != ToolEvent::constant;
      return Gauge{.name = event.name,
                   .unit = is_time ? "ns" : "",
                   .grows = is_time,
                   .per_cpu = event.kind == ToolEvent::cpu_time,
                   .read = std::bind_front(event.read, sysfs)};
    }
  }
  return std::nullopt;
}

}  // namespace phost::perf
