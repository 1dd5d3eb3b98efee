#include "control/leftovers.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <phost/cxx/plugin.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::ftrace {
namespace {

// Closes every other descriptor, so that nobody waits for the end of a pipe that it inherited.
void keep_only(int one, int other) {
  unsigned next = 0;
  for (const unsigned kept : {std::min(one, other), std::max(one, other)}) {
    if (next < kept) {
      ::close_range(next, kept - 1, 0);
    }
    next = kept + 1;
  }
  ::close_range(next, ~0U, 0);
}

[[noreturn]] void sweep_after(int process, const Folder& top, const Journal& journal) {
  ::setsid();
  keep_only(process, top.fd());
  pollfd ended{process, POLLIN, 0};
  TEMP_FAILURE_RETRY(::poll(&ended, 1, -1));
  try {
    const Folder instances(top.fd(), "instances");
    instances.lock();
    clear_leftovers(top, journal);
  } catch (const std::exception&) {
    ::_exit(1);  // The next run tries again, and can tell the user.
  }
  ::_exit(0);
}

}  // namespace

// /run is emptied at boot, as ftrace's settings are.
Journal::Journal(const phost_host& host)
    : path_(std::string(setting(host, "ftrace.tracefs", "/run")) + "/phost-ftrace.saved") {}

// The tracer's name, and then a control and its value on each line, in the order of restoring.
void Journal::save(const std::string& tracer, const std::vector<Setting>& earlier) const {
  std::string text;
  for (const Setting& setting : earlier) {
    text.insert(0, fmt::format("{} {}\n", setting.control, setting.value));
  }
  const Descriptor file(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (const int number = file ? write_all(file.get(), tracer + "\n" + text) : errno; number != 0) {
    if (file) {
      ::unlink(path_.c_str());
    }
    throw os_error("cannot save ftrace's settings in " + path_, number,
                   "run as root, with room in that folder");
  }
}

void Journal::restore(const Folder& top) const {
  const std::optional<std::string> text = procfs::read_file(path_);
  if (!text) {
    return;
  }
  std::string_view rest = *text;
  const std::string_view ours = procfs::take_until(rest, '\n');
  if (const auto tracer = top.get("current_tracer"); tracer != "nop" && tracer != ours) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("ftrace is in use: its tracer is {}", tracer.value_or("")),
                "wait until that is done, or write nop to current_tracer in tracefs");
  }
  top.set("tracing_on", "0");
  while (!rest.empty()) {
    std::string_view line = procfs::take_until(rest, '\n');
    const std::string control(procfs::take_until(line, ' '));
    top.set(control, std::string(line));
  }
  ::unlink(path_.c_str());
}

void clear_leftovers(const Folder& top, const Journal& journal) {
  for (const std::string& name : procfs::list_directory("instances", top.fd())) {
    const std::string path = "instances/" + name;
    if (name.starts_with(instance_prefix) && Folder(top.fd(), path).try_lock()) {
      ::unlinkat(top.fd(), path.c_str(), AT_REMOVEDIR);
    }
  }
  if (const Folder own(top.fd(), "."); own.try_lock()) {
    journal.restore(own);
  }
}

Sweeper::Sweeper(const Folder& top, const Journal& journal) {
  const Descriptor self = open_process(::getpid());
  pid_ = self ? ::fork() : -1;
  if (pid_ < 0) {
    throw os_error("cannot start the process that cleans up after ftrace");
  }
  if (pid_ == 0) {
    sweep_after(self.get(), top, journal);
  }
}

Sweeper::~Sweeper() {
  if (pid_ > 0) {
    ::kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  }
}

}  // namespace phost::ftrace
