// The program that phost starts.
#pragma once

#include <sys/types.h>

#include <phost/cxx/descriptor.hpp>
#include <string>
#include <vector>

namespace phost {

// The program could not be run. phost exits as a shell would.
class WorkloadError : public Error {
 public:
  WorkloadError(const std::string& program, int number);
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// A child that is forked at once but held before its exec, so that sources can attach to it first.
// It ends without running anything if phost ends first.
class Workload {
 public:
  // With `quiet_stdout`, the program's standard output goes to standard error.
  explicit Workload(const std::vector<std::string>& words, bool quiet_stdout = false);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] const std::string& program() const { return program_; }
  // Readable once the process has ended.
  [[nodiscard]] int end_fd() const { return process_.get(); }

  // As phost_target describes it.
  void prepare_ptrace(std::string_view filter);
  void release();
  void signal(int number) const;
  [[nodiscard]] bool wait_for_end(int milliseconds) const;
  // For a source that reaps the process itself.
  void note_status(int wait_status) { wait_status_ = wait_status; }
  // Once it has ended: its status as a shell gives it. Throws if the exec failed.
  int reap();

 private:
  std::string program_;
  pid_t pid_ = -1;
  Descriptor process_;
  Descriptor channel_;  // carries the signal to go, and the errno of a failed exec back
  bool released_ = false;
  int wait_status_ = 0;
};

}  // namespace phost
