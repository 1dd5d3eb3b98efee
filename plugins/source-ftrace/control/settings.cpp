#include "control/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

#include "procfs/tasks.hpp"

namespace phost::ftrace {
namespace {

std::string lines_of(phost_patterns list) {
  std::string lines;
  for (const std::string_view pattern : std::span(list.patterns, list.count)) {
    // Other words after a colon are commands, which act on the kernel and outlast the list.
    const size_t colon = pattern.find(':');
    if (pattern.empty() || pattern.find_first_of(" \t\n\v\f\r") != std::string_view::npos ||
        pattern.starts_with('!') ||
        (colon != std::string_view::npos && !pattern.substr(colon).starts_with(":mod:"))) {
      throw Error(PHOST_BAD_INPUT, fmt::format("'{}' does not name kernel functions", pattern),
                  "give a name, a glob such as 'vfs_*', or GLOB:mod:MODULE");
    }
    lines.append(pattern).push_back('\n');
  }
  return lines;
}

// Groups of 32 bits in hexadecimal, the highest first.
std::string mask_of(std::span<const int32_t> cpus) {
  std::vector<uint32_t> groups(static_cast<size_t>(*std::ranges::max_element(cpus)) / 32 + 1);
  for (const int32_t cpu : cpus) {
    groups[cpu / 32] |= 1U << (cpu % 32);
  }
  std::string mask;
  for (const uint32_t group : groups) {
    mask = fmt::format("{:x}{}{}", group, mask.empty() ? "" : ",", mask);
  }
  return mask;
}

// ftrace takes the ids of the first PID namespace, so ours would select other people's processes.
void require_first_pid_namespace() {
  if (procfs::inner_pid_namespace()) {
    throw Error(PHOST_UNSUPPORTED, "ftrace cannot tell processes apart from inside a PID namespace",
                "run phost outside the container, or give the container the host's PIDs");
  }
}

std::string traced_threads(const phost_target& target) {
  std::string ids;
  if (target.kind != PHOST_TARGET_SYSTEM) {
    for (const procfs::Thread& thread : procfs::threads_of(target)) {
      ids += fmt::format("{} ", thread.tid);
    }
    // An empty list would mean every thread.
    if (ids.empty()) {
      throw Error(PHOST_BAD_INPUT, "there is no thread to trace",
                  "give the id of a running process other than phost");
    }
  }
  return ids;
}

std::string excluded_threads(const phost_target& target) {
  std::string ids;
  if (target.kind == PHOST_TARGET_SYSTEM) {
    for (const int32_t pid : procfs::as_span(target.excluded_pids)) {
      for (const int32_t tid : procfs::thread_ids(pid)) {
        ids += fmt::format("{} ", tid);
      }
    }
  }
  return ids;
}

uint64_t buffer_kb(uint64_t wanted_bytes, int64_t processors) {
  constexpr int64_t total_kb = 256 << 10;
  return wanted_bytes != 0 ? (wanted_bytes + 1023) / 1024
                           : std::clamp<int64_t>(total_kb / processors, 2 << 10, 8 << 10);
}

std::string bit(bool on) { return on ? "1" : "0"; }

}  // namespace

Settings::Settings(const phost_function_request& functions, const phost_source_request& request) {
  const auto has = [&](uint32_t flag) { return (functions.flags & flag) != 0; };
  const phost_target& target = *request.target;
  if (target.cgroup != nullptr || target.uid >= 0) {
    throw Error(PHOST_UNSUPPORTED, "ftrace cannot select by cgroup or user", "select by process");
  }
  if (has(PHOST_FUNCTIONS_GRAPH)) {
    tracer = "function_graph";
    shared = {{"set_graph_function", lines_of(functions.graph_only)},
              {"set_graph_notrace", lines_of(functions.graph_never)},
              {"max_graph_depth", std::to_string(functions.max_depth)},
              {"tracing_thresh", std::to_string(functions.threshold_us)},
              {"options/sleep-time", bit(!has(PHOST_FUNCTIONS_NO_SLEEP_TIME))},
              {"options/funcgraph-irqs", bit(!has(PHOST_FUNCTIONS_NO_INTERRUPTS))},
              {"options/funcgraph-retaddr", "0", true}};
  } else {
    tracer = "function";
    shared = {{"options/func_stack_trace", bit(has(PHOST_FUNCTIONS_STACKS))},
              {"options/func-no-repeats", "0", true}};
  }

  const auto processors = sysconf(_SC_NPROCESSORS_CONF);
  // The thread that phost starts for its output has to inherit its exclusion.
  const bool follows = target.inherit != 0 || target.kind == PHOST_TARGET_SYSTEM;
  own = {{"tracing_on", "1"},
         {"set_ftrace_filter", lines_of(functions.only)},
         {"set_ftrace_notrace", lines_of(functions.never)},
         {"trace_clock", "mono", false, {"local", "global"}},
         {"buffer_size_kb", std::to_string(buffer_kb(request.buffer_bytes, processors))},
         // Only a buffer that overwrites marks where its gaps are.
         {"options/overwrite", "1"},
         {"options/function-trace", "1"},
         {"options/stacktrace", "0", true},
         {"options/userstacktrace", "0", true},
         {"options/function-fork", bit(follows)},
         {"set_ftrace_pid", traced_threads(target)},
         {"set_ftrace_notrace_pid", excluded_threads(target)}};
  if (!has(PHOST_FUNCTIONS_DURATIONS_ONLY)) {
    own.push_back({"events/task/task_newtask/enable", "1"});
    own.push_back({"events/task/task_rename/enable", "1"});
  }
  if (target.cpus.count != 0) {
    own.push_back({"tracing_cpumask", mask_of(procfs::as_span(target.cpus))});
  }

  require_first_pid_namespace();
}

}  // namespace phost::ftrace
