#include "target/target.hpp"

#include <fmt/format.h>
#include <mntent.h>
#include <pwd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>

#include "cli/values.hpp"
#include "target/output_readers.hpp"

namespace phost {
namespace {

Options::Handler add_ids(std::vector<int32_t>& ids) {
  return [&ids](const std::string& text) {
    for (const std::string& item : split_list(text)) {
      ids.push_back(static_cast<int32_t>(parse_number(item, INT32_MAX)));
    }
  };
}

int64_t find_user(const std::string& name) {
  if (const passwd* user = getpwnam(name.c_str())) {
    return user->pw_uid;
  }
  try {
    return static_cast<int64_t>(parse_number(name, UINT32_MAX - 1));
  } catch (const Error&) {
    throw Error(PHOST_BAD_INPUT, fmt::format("there is no user '{}'", name),
                "give a user's name or number");
  }
}

std::string find_cgroup(const std::string& name) {
  const std::string root = cgroup_root();
  std::string folder = name.starts_with(root) ? name : root + "/" + name;
  if (access((folder + "/cgroup.procs").c_str(), F_OK) != 0) {
    throw os_error(fmt::format("cannot use the cgroup {}", folder), errno,
                   "name a cgroup by its path below " + root);
  }
  return folder;
}

bool thread_exists(int32_t tid) { return access(fmt::format("/proc/{}", tid).c_str(), F_OK) == 0; }

phost_ids ids_of(const std::vector<int32_t>& ids) { return {ids.data(), ids.size()}; }

}  // namespace

std::string cgroup_root() {
  std::string root = "/sys/fs/cgroup";
  if (FILE* mounts = setmntent("/proc/self/mounts", "re")) {
    while (const mntent* mount = getmntent(mounts)) {
      if (std::string_view(mount->mnt_type) == "cgroup2") {
        root = mount->mnt_dir;
        break;
      }
    }
    endmntent(mounts);
  }
  return root;
}

void Target::define_tasks(Options& options, char no_inherit_letter) {
  options.value({'p', "pid"}, "PIDS", "attach to these processes", add_ids(pids_));
  options.value({'t', "tid"}, "TIDS", "attach to these threads", add_ids(tids_));
  options.flag({'a', "all-cpus"}, "watch the whole system", all_);
  options.value({'C', "cpu"}, "CPUS", "only on these processors, such as 0,2-3",
                [this](const std::string& text) { cpus_ = parse_ranges(text); });
  options.flag({no_inherit_letter, "no-inherit"}, "do not follow child processes", no_inherit_);
  options.number({'D', "delay"}, "ignore the first N milliseconds", delay_ms_);
}

void Target::define(Options& options, char no_inherit_letter) {
  define_tasks(options, no_inherit_letter);
  options.value({'u', "uid"}, "USER", "only this user's processes",
                [this](const std::string& text) { uid_ = find_user(text); });
  options.value({'G', "cgroup"}, "NAME", "only this cgroup and those below it",
                [this](const std::string& text) { cgroup_ = find_cgroup(text); });
  options.value({0, "filter-pids"}, "PIDS", "leave these processes out", add_ids(excluded_));
  options.number({0, "proc-map-timeout"},
                 "milliseconds for reading a running process's mappings (500)",
                 proc_map_timeout_ms_);
}

bool Target::chosen() const {
  return !pids_.empty() || !tids_.empty() || all_ || !cpus_.empty() || uid_ >= 0 ||
         !cgroup_.empty();
}

void Target::prepare(const std::vector<std::string>& words, int output_fd, bool binary_output) {
  const long processors = sysconf(_SC_NPROCESSORS_CONF);
  for (const int32_t cpu : cpus_) {
    if (cpu >= processors) {
      throw Error(PHOST_BAD_INPUT, fmt::format("there is no processor {}", cpu),
                  fmt::format("choose among 0-{}", processors - 1));
    }
  }
  if (target_.kind == PHOST_TARGET_WORKLOAD) {
    pids_.clear();
  }
  processes_.clear();
  if (!words.empty()) {
    workload_.emplace(words, binary_output && output_fd == STDOUT_FILENO);
    program_ = workload_->program();
  }

  target_ = sized<phost_target>();
  if (!pids_.empty() || !tids_.empty()) {
    target_.kind = PHOST_TARGET_ATTACH;
    watch_attached();
  } else if (workload_ && !chosen()) {
    target_.kind = PHOST_TARGET_WORKLOAD;
    pids_ = {workload_->pid()};
    target_.context = &*workload_;
    target_.prepare_ptrace = [](const phost_target* target, phost_bytes filter) {
      static_cast<Workload*>(target->context)->prepare_ptrace(as_text(as_span(filter)));
    };
  } else {
    target_.kind = PHOST_TARGET_SYSTEM;
    if (output_fd >= 0) {
      std::ranges::copy(output_readers(output_fd), std::back_inserter(excluded_));
    }
  }
  if (target_.kind != PHOST_TARGET_WORKLOAD) {
    excluded_.push_back(getpid());
  }
  target_.pids = ids_of(pids_);
  target_.tids = ids_of(tids_);
  target_.cpus = ids_of(cpus_);
  target_.excluded_pids = ids_of(excluded_);
  target_.cgroup = cgroup_.empty() ? nullptr : cgroup_.c_str();
  target_.program = program_.empty() ? nullptr : program_.c_str();
  target_.uid = uid_;
  target_.inherit = no_inherit_ ? 0 : 1;
  target_.proc_map_timeout_ms = proc_map_timeout_ms_;
}

std::string Target::describe(const std::vector<std::string>& words) const {
  if (target_.kind == PHOST_TARGET_WORKLOAD) {
    return fmt::format("'{}'", fmt::join(words, " "));
  }
  if (target_.kind == PHOST_TARGET_ATTACH) {
    return pids_.empty() ? fmt::format("thread id '{}'", fmt::join(tids_, ","))
                         : fmt::format("process id '{}'", fmt::join(pids_, ","));
  }
  return cpus_.empty() ? "'system wide'" : fmt::format("'CPU(s) {}'", fmt::join(cpus_, ","));
}

void Target::watch_attached() {
  for (const int32_t pid : pids_) {
    processes_.push_back(open_process(pid));
    if (!processes_.back()) {
      throw os_error(fmt::format("cannot attach to process {}", pid), ESRCH,
                     "give the id of a running process, or use -t for a thread");
    }
  }
  for (const int32_t tid : tids_) {
    if (!thread_exists(tid)) {
      throw os_error(fmt::format("cannot attach to thread {}", tid), ESRCH,
                     "give the id of a running thread, as 'ps -eL' lists them");
    }
  }
  threads_ = tids_;
  program_ = fmt::format("/proc/{}/exe", pids_.empty() ? tids_.front() : pids_.front());
  std::error_code unreadable;
  if (const auto file = std::filesystem::canonical(program_, unreadable); !unreadable) {
    program_ = file;
  }
}

bool Target::wait(const std::vector<int>& descriptors, int milliseconds) {
  std::vector<pollfd> watched{{workload_ ? workload_->end_fd() : -1, POLLIN, 0}};
  for (const Descriptor& process : processes_) {
    watched.push_back({process.get(), POLLIN, 0});
  }
  for (const int fd : descriptors) {
    watched.push_back({fd, POLLIN, 0});
  }
  poll(watched.data(), watched.size(), milliseconds);

  for (size_t i = processes_.size(); i > 0; --i) {
    if (watched[i].revents != 0) {
      processes_.erase(processes_.begin() + static_cast<ptrdiff_t>(i - 1));
    }
  }
  std::erase_if(threads_, [](int32_t tid) { return !thread_exists(tid); });
  if (workload_) {
    return watched[0].revents == 0;
  }
  return target_.kind == PHOST_TARGET_SYSTEM || !processes_.empty() || !threads_.empty();
}

int Target::finish(int interruption) {
  if (!workload_) {
    return 0;
  }
  if (workload_->wait_for_end(0)) {
    return workload_->reap();
  }
  // It is phost that ends the run, so the workload's status says nothing.
  workload_->signal(SIGTERM);
  if (workload_->wait_for_end(1000)) {
    workload_->reap();
  }
  return interruption != 0 ? 128 + interruption : 0;
}

}  // namespace phost
