#include "parts.hpp"

#include <fmt/core.h>

#include <phost/cxx/error.hpp>

#include "procfs/kernel_file.hpp"
#include "procfs/tasks.hpp"

namespace phost::perf {
namespace {

std::string name_of_processor(uint32_t division, int32_t cpu, const std::string& sysfs) {
  const std::string folder = fmt::format("{}/devices/system/cpu/cpu{}", sysfs, cpu);
  // A machine without such a level has no file for it, or -1 in the file.
  const auto id = [&](const char* file) {
    const std::string text = procfs::read_line(folder + "/topology/" + file).value_or("");
    return procfs::leading_number<uint32_t>(text);
  };
  switch (division) {
    case PHOST_BY_CPU:
      return fmt::format("CPU{}", cpu);
    case PHOST_BY_CORE:
      return fmt::format("S{}-D{}-C{}", id("physical_package_id"), id("die_id"), id("core_id"));
    case PHOST_BY_DIE:
      return fmt::format("S{}-D{}", id("physical_package_id"), id("die_id"));
    case PHOST_BY_SOCKET:
      return fmt::format("S{}", id("physical_package_id"));
    default:
      for (const std::string& name : procfs::list_directory(folder)) {
        if (name.starts_with("node")) {
          return "N" + name.substr(std::size("node") - 1);
        }
      }
      return "N0";
  }
}

}  // namespace

Parts::Parts(const phost_counting& counting, std::span<const int32_t> cpus,
             const std::string& sysfs)
    : division_(counting.division), sysfs_(sysfs) {
  const phost_target& target = *counting.target;
  const bool by_processors = division_ != PHOST_BY_NOTHING && division_ != PHOST_BY_THREAD;
  if (target.kind != PHOST_TARGET_SYSTEM &&
      (by_processors || target.cpus.count != 0 || *counting.cgroups != '\0')) {
    throw Error(PHOST_BAD_INPUT, "a process's counts cannot be divided by processor or cgroup",
                "use -A, --per-core and the like, -C, -G and --for-each-cgroup with -a, and "
                "without -p and -t");
  }
  if (division_ == PHOST_BY_THREAD) {
    if (target.kind != PHOST_TARGET_ATTACH) {
      throw Error(PHOST_BAD_INPUT, "only threads that are running can be counted apart",
                  "use --per-thread with -p or -t");
    }
    // Their names are read now, since they may have ended by the time that they are shown.
    for (const procfs::Thread& thread : procfs::threads_of(target)) {
      add(thread.tid, fmt::format("{}-{}", thread.comm, thread.tid));
    }
  } else if (by_processors) {
    for (const int32_t cpu : cpus) {
      add(cpu, name_of_processor(division_, cpu, sysfs_));
    }
  }
}

void Parts::add(int32_t id, const std::string& name) {
  auto& [kept, part] = *by_name_.try_emplace(name).first;
  part = {.name = kept.c_str(), .members = part.members + 1};
  by_id_[id] = &part;
}

const phost_count_part* Parts::find(int32_t cpu, int32_t tid) {
  const int32_t id = division_ == PHOST_BY_THREAD ? tid : cpu;
  if (division_ == PHOST_BY_NOTHING || id < 0) {
    return nullptr;
  }
  // A thread may have started just now, and a PMU outside the cores picks its own processors.
  if (!by_id_.contains(id)) {
    add(id, division_ == PHOST_BY_THREAD ? fmt::format("-{}", id)
                                         : name_of_processor(division_, id, sysfs_));
  }
  return by_id_[id];
}

}  // namespace phost::perf
