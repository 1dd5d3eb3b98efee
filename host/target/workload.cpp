#include "target/workload.hpp"

#include <Poco/StringTokenizer.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <csignal>

#include "target/interruption.hpp"

namespace phost {
namespace {

// 0 if the file can be executed, or else why not.
int why_not_executable(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), X_OK) != 0) {
    return errno;
  }
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

// Searching before the fork keeps a row of failed execs out of the trace.
std::string find_program(const std::string& name) {
  if (name.contains('/')) {
    if (const int problem = why_not_executable(name); problem != 0) {
      throw WorkloadError(name, problem);
    }
    return name;
  }
  const char* search = std::getenv("PATH");
  int problem = ENOENT;
  for (const std::string& folder :
       Poco::StringTokenizer(search != nullptr ? search : "/bin:/usr/bin", ":")) {
    std::string path = folder.empty() ? "." : folder;
    path.append("/").append(name);
    const int found = why_not_executable(path);
    if (found == 0) {
      return path;
    }
    if (found == EACCES && access(path.c_str(), F_OK) == 0) {
      problem = found;
    }
  }
  throw WorkloadError(name, problem);
}

// Each order to the held child is one message: a letter, and for `ptrace_order` a filter.
constexpr char go_order = '!';
constexpr char ptrace_order = 'p';

// Without CAP_SYS_ADMIN the kernel takes a filter only from a process that gives up gaining
// privileges. If it takes none, the tracer notices and stops at every call.
void install_filter(const sock_fprog& filter) {
  const auto install = [&filter] {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
  };
  if (install() != 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) {
    install();
  }
}

// Returns false if phost ends first.
bool await_release(int channel) {
  sock_filter instructions[BPF_MAXINSNS];
  sock_fprog filter{0, instructions};
  char order = 0;
  iovec parts[] = {{&order, 1}, {instructions, sizeof instructions}};
  ssize_t length = 0;
  while ((length = readv(channel, parts, 2)) > 0 && order == ptrace_order) {
    filter.len = static_cast<uint16_t>((length - 1) / sizeof(sock_filter));
    prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
    send(channel, &order, 1, MSG_NOSIGNAL);
  }
  prctl(PR_SET_PTRACER, 0, 0, 0, 0);
  if (filter.len != 0) {
    install_filter(filter);
  }
  return length > 0;
}

[[noreturn]] void run_child(int channel, const char* program, char* const* arguments) {
  if (await_release(channel)) {
    // Poco blocks SIGPIPE as it is loaded, and a signal mask survives exec.
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    sigprocmask(SIG_UNBLOCK, &pipe_signal, nullptr);
    execvp(program, arguments);
    const int problem = errno;
    send(channel, &problem, sizeof problem, MSG_NOSIGNAL);
  }
  _exit(127);
}

}  // namespace

WorkloadError::WorkloadError(const std::string& program, int number)
    : Error(
          os_error("cannot run '" + program + "'", number,
                   number == ENOENT
                       ? "check its name, PATH and any interpreter that it names, or give its path"
                       : "name a program for this machine that you may execute (chmod +x)")),
      exit_status_(number == ENOENT ? 127 : 126) {}

Workload::Workload(const std::vector<std::string>& words, bool quiet_stdout)
    : program_(find_program(words.front())) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) {
    arguments.push_back(const_cast<char*>(word.c_str()));
  }
  arguments.push_back(nullptr);

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw os_error("cannot start the workload");
  }
  channel_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  pid_ = fork();
  if (pid_ == 0) {
    channel_ = {};
    restore_signal_handlers();
    if (quiet_stdout) {
      dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    run_child(child_end.get(), program_.c_str(), arguments.data());
  }
  // If phost inherited SIG_IGN, the kernel would throw the workload's status away.
  std::signal(SIGCHLD, SIG_DFL);
  if (pid_ >= 0) {
    process_ = open_process(pid_);
  }
  if (!process_) {
    throw os_error("cannot start the workload");
  }
}

Workload::~Workload() {
  if (!released_) {
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
}

void Workload::prepare_ptrace(std::string_view filter) {
  std::string order(1, ptrace_order);
  order += filter;
  send(channel_.get(), order.data(), order.size(), MSG_NOSIGNAL);
  TEMP_FAILURE_RETRY(recv(channel_.get(), order.data(), 1, 0));
}

void Workload::release() {
  released_ = true;
  send(channel_.get(), &go_order, 1, MSG_NOSIGNAL);
}

void Workload::signal(int number) const {
  syscall(SYS_pidfd_send_signal, process_.get(), number, nullptr, 0);
}

bool Workload::wait_for_end(int milliseconds) const {
  pollfd ended{process_.get(), POLLIN, 0};
  return poll(&ended, 1, milliseconds) == 1;
}

int Workload::reap() {
  waitpid(pid_, &wait_status_, 0);
  int problem = 0;
  if (recv(channel_.get(), &problem, sizeof problem, MSG_DONTWAIT) == sizeof problem) {
    throw WorkloadError(program_, problem);
  }
  return WIFSIGNALED(wait_status_) ? 128 + WTERMSIG(wait_status_) : WEXITSTATUS(wait_status_);
}

}  // namespace phost
