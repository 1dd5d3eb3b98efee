#include "commands/test/test_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "target/interruption.hpp"
#include "target/workload.hpp"

namespace phost {
namespace {

constexpr int time_limit_seconds = 120;
constexpr int skipped_status = 77;

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "phost-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw os_error("cannot make a folder for the test", errno, "set TMPDIR to a writable folder");
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

Descriptor memory_file() {
  Descriptor file(memfd_create("phost-test", MFD_CLOEXEC));
  if (!file) {
    throw os_error("cannot start the test");
  }
  // Several processes write at once.
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string text_of(const Descriptor& file) {
  constexpr size_t limit = 1 << 20;
  std::string text(limit, '\0');
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), limit, 0), 0));
  return text;
}

[[noreturn]] void run_child(const phost_host& host, const phost_self_test& test, const char* folder,
                            int log, int reason) {
  setpgid(0, 0);
  restore_signal_handlers();
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  int status = 0;
  try {
    setenv("PHOST", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
    std::filesystem::current_path(folder);
    setenv("HOME", std::filesystem::current_path().c_str(), 1);
    check(test.run, &host);
  } catch (const Error& failure) {
    write_all(reason, failure.what() + (failure.remedy().empty() ? "" : "; " + failure.remedy()));
    const bool skips =
        failure.status() == PHOST_UNSUPPORTED || failure.status() == PHOST_NOT_PERMITTED;
    status = skips ? skipped_status : 1;
  } catch (const std::exception& failure) {
    write_all(reason, failure.what());
    status = 1;
  }
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

TestResult run_self_test(const phost_host& host, const phost_self_test& test) {
  const TemporaryFolder folder;
  const Descriptor log = memory_file();
  const Descriptor reason = memory_file();
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t pid = fork();
  if (pid < 0) {
    throw os_error("cannot start the test");
  }
  if (pid == 0) {
    run_child(host, test, folder.path(), log.get(), reason.get());
  }
  setpgid(pid, pid);
  const Descriptor process = open_process(pid);
  pollfd ended{process.get(), POLLIN, 0};
  int ready = 0;
  for (int second = 0; second < time_limit_seconds && ready <= 0 && interruption().count == 0;
       ++second) {
    ready = poll(&ended, 1, 1000);
  }
  // The group's id cannot be anyone else's until its leader is reaped.
  kill(-pid, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));

  TestResult result{TestResult::Verdict::failed, text_of(reason), text_of(log)};
  if (ready <= 0) {
    result.reason = interruption().count != 0
                        ? "interrupted"
                        : fmt::format("no result after {} seconds", time_limit_seconds);
  } else if (WIFSIGNALED(status)) {
    result.reason = fmt::format("ended by signal {}", WTERMSIG(status));
  } else if (WEXITSTATUS(status) == 0) {
    result.verdict = TestResult::Verdict::ok;
  } else if (WEXITSTATUS(status) == skipped_status) {
    result.verdict = TestResult::Verdict::skipped;
  }
  return result;
}

}  // namespace phost
