// Whom a live command watches, and until when.
#pragma once

#include <phost/draft/target.h>
#include <poll.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "target/workload.hpp"

namespace phost {

// Where the cgroup2 hierarchy is mounted.
std::string cgroup_root();

// With a workload, -p, -t, -a, -C, -u and -G choose the target and the workload only sets the
// duration, as in perf. With neither, the target is the whole system.
class Target {
 public:
  // perf's record has -i for --no-inherit, and its trace has -i for an input.
  void define(Options& options, char no_inherit_letter = 0);
  // Only -p, -t, -a, -C, --no-inherit and -D.
  void define_tasks(Options& options, char no_inherit_letter);
  // As -a does.
  void widen_to_system() { all_ = true; }

  // Settles the target and forks the workload, if the words name one. `output_fd` is where the
  // command writes, whose readers must not be traced, or -1; if it is standard output and
  // `binary_output` is set, the workload's own output is kept out of it. May be called again after
  // `finish`.
  void prepare(const std::vector<std::string>& words, int output_fd, bool binary_output = false);

  [[nodiscard]] const phost_target& get() const { return target_; }
  [[nodiscard]] Workload* workload() { return workload_ ? &*workload_ : nullptr; }
  [[nodiscard]] uint64_t delay_ns() const { return uint64_t{delay_ms_} * 1'000'000; }
  // Whether any option that chooses a target was given.
  [[nodiscard]] bool chosen() const;

  // In the words of perf stat's heading.
  [[nodiscard]] std::string describe(const std::vector<std::string>& words) const;

  // Waits until a descriptor is readable, a signal arrives or the time is up. Returns false once
  // the workload, or else every process that was attached to, has ended.
  bool wait(const std::vector<int>& descriptors, int milliseconds);

  // Ends a workload that still runs, and gives phost's exit status. `interruption` is the signal
  // that phost got, or 0.
  int finish(int interruption);

 private:
  void watch_attached();

  std::vector<int32_t> pids_;
  std::vector<int32_t> tids_;
  std::vector<int32_t> cpus_;
  std::vector<int32_t> excluded_;
  std::string cgroup_;
  std::string program_;
  int64_t uid_ = -1;
  bool all_ = false;
  bool no_inherit_ = false;
  uint32_t delay_ms_ = 0;
  uint32_t proc_map_timeout_ms_ = 500;

  phost_target target_{};
  std::optional<Workload> workload_;
  std::vector<Descriptor> processes_;  // attached, and still running
  std::vector<int32_t> threads_;       // likewise
};

}  // namespace phost
