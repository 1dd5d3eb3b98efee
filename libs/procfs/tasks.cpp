#include "tasks.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <phost/cxx/error.hpp>
#include <tuple>

#include "kernel_file.hpp"

namespace phost::procfs {
namespace {

std::vector<int32_t> numbers_in(const std::string& directory) {
  std::vector<int32_t> ids;
  for (const std::string& name : list_directory(directory)) {
    if (const auto id = leading_number<int32_t>(name); id > 0) {
      ids.push_back(id);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

// The kernel escapes newlines in the name, so a key cannot be forged.
uint32_t status_number(std::string_view status, std::string_view key) {
  const size_t found = status.find(key);
  return found == std::string_view::npos
             ? 0
             : leading_number<uint32_t>(status.substr(found + key.size()));
}

Thread require_thread(int32_t id, const std::string& kind) {
  std::optional<Thread> thread = read_thread(id);
  if (!thread) {
    throw Error(PHOST_BAD_INPUT, "there is no " + kind + " " + std::to_string(id),
                "`ps -eL` lists the processes and threads that are running");
  }
  return std::move(*thread);
}

void add_threads(int32_t pid, std::vector<Thread>& threads) {
  for (const int32_t tid : thread_ids(pid)) {
    if (std::optional<Thread> thread = read_thread(tid)) {
      threads.push_back(std::move(*thread));
    }
  }
}

}  // namespace

std::optional<NamespaceId> inner_pid_namespace() {
  constexpr ino_t first = 0xeffffffc;  // the kernel's PROC_PID_INIT_INO
  struct stat ours{};
  if (::stat("/proc/self/ns/pid", &ours) != 0 || ours.st_ino == first) {
    return std::nullopt;
  }
  return NamespaceId{ours.st_dev, ours.st_ino};
}

std::vector<int32_t> process_ids() { return numbers_in("/proc"); }

std::vector<int32_t> thread_ids(int32_t pid) {
  std::vector<int32_t> ids = numbers_in("/proc/" + std::to_string(pid) + "/task");
  if (const auto leader = std::ranges::find(ids, pid); leader != ids.end()) {
    std::rotate(ids.begin(), leader, leader + 1);
  }
  return ids;
}

std::optional<Thread> read_thread(int32_t tid) {
  const std::string folder = "/proc/" + std::to_string(tid);
  const std::optional<std::string> status = read_file(folder + "/status");
  std::optional<std::string> comm = read_line(folder + "/comm");
  if (!status || !comm) {
    return std::nullopt;
  }
  return Thread{.pid = static_cast<int32_t>(status_number(*status, "\nTgid:\t")),
                .tid = tid,
                .parent_pid = static_cast<int32_t>(status_number(*status, "\nPPid:\t")),
                .uid = status_number(*status, "\nUid:\t"),
                .comm = std::move(*comm)};
}

std::vector<Thread> threads_of(const phost_target& target) {
  std::vector<Thread> threads;
  if (target.kind == PHOST_TARGET_SYSTEM) {
    for (const int32_t pid : process_ids()) {
      add_threads(pid, threads);
    }
    std::erase_if(
        threads, [&](const Thread& thread) { return target.uid >= 0 && thread.uid != target.uid; });
  } else {
    for (const int32_t pid : as_span(target.pids)) {
      add_threads(require_thread(pid, "process").pid, threads);
    }
    for (const int32_t tid : as_span(target.tids)) {
      threads.push_back(require_thread(tid, "thread"));
    }
  }
  std::erase_if(threads, [&](const Thread& thread) {
    return std::ranges::count(as_span(target.excluded_pids), thread.pid) != 0;
  });
  const auto place = [](const Thread& thread) {
    return std::tuple(thread.pid, thread.tid != thread.pid, thread.tid);
  };
  std::ranges::sort(threads, {}, place);
  const auto same = [](const Thread& a, const Thread& b) { return a.tid == b.tid; };
  threads.erase(std::unique(threads.begin(), threads.end(), same), threads.end());
  return threads;
}

}  // namespace phost::procfs
