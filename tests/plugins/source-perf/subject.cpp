#include "subject.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "support/shell.hpp"

namespace phost::test {

const std::string& subject_path() {
  static const Scratch scratch;
  static const std::string path = [] {
    scratch.output(
        "gcc -O0 -no-pie -pthread -o subject "
        "\"$SOURCE\"/tests/plugins/source-perf/programs/subject.c");
    return scratch.path("subject");
  }();
  return path;
}

Subject::Subject(const std::string& mode, int count) {
  const char* path = subject_path().c_str();
  const bool attachable = mode == "attachable" || mode == "breeding";
  int input[2];
  int output[2];
  char nothing = 0;
  pid = pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0 ? fork() : -1;
  if (pid < 0) {
    throw os_error("cannot start the subject");
  }
  if (pid == 0) {
    dup2(input[0], STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    close_range(3, ~0U, 0);
    if (attachable || read(STDIN_FILENO, &nothing, 1) == 0) {
      execl(path, path, mode.c_str(), std::to_string(count).c_str(), nullptr);
    }
    _exit(1);
  }
  gate_ = Descriptor(input[1]);
  const Descriptor ready(output[0]);
  close(input[0]);
  close(output[1]);
  if (attachable && read(ready.get(), &nothing, 1) != 0) {
    throw os_error("the subject did not start");
  }
  target = {.size = sizeof target,
            .kind = attachable ? PHOST_TARGET_ATTACH : PHOST_TARGET_WORKLOAD,
            .pids = {&pid, 1},
            .program = path,
            .uid = -1,
            .inherit = 1};
}

Subject::~Subject() {
  if (!ended_) {
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
}

bool Subject::ended(bool wait) {
  int status = 0;
  ended_ = ended_ || waitpid(pid, &status, wait ? 0 : WNOHANG) == pid;
  if (status != 0) {
    throw Error(PHOST_FAILED, "the subject ended with wait status " + std::to_string(status));
  }
  return ended_;
}

}  // namespace phost::test
