#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>

#include "cli/command.hpp"
#include "commands/stat/count_text.hpp"
#include "target/interruption.hpp"
#include "target/target.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

void run_in_shell(const std::string& option, const std::string& command) {
  if (command.empty()) {
    return;
  }
  Workload shell({"/bin/sh", "-c", command});
  shell.release();
  while (!shell.wait_for_end(-1)) {
  }
  if (const int status = shell.reap(); status != 0) {
    throw Error(PHOST_BAD_INPUT,
                fmt::format("the command of {} ended with status {}", option, status),
                "end it with '|| true' if that does not matter");
  }
}

class Stat : public Command {
 public:
  explicit Stat(Registry& registry) : registry_(registry), plan_(registry), text_(plan_) {}

  void define(Options& options) override {
    plan_.define(options);
    text_.define(options);
    target_.define_tasks(options, 'i');
    options.value({'G', "cgroup"}, "NAMES", "count in one cgroup, or in one for each event",
                  [this](const std::string& names) {
                    cgroups_ = cgroups_ ? *cgroups_ + "," + names : names;
                  });
    options.text({0, "for-each-cgroup"}, "NAMES", "count every event in each of these cgroups",
                 each_cgroup_);
    options.flag({0, "bpf-counters"}, "let the cgroups share one set of counters", shared_);
    options.flag({0, "no-scale"}, "do not estimate what multiplexed counters missed", unscaled_);
    options.number({'r', "repeat"}, "run the workload N times, and show means", runs_);
    options.number({'I', "interval-print"}, "show the counts every N milliseconds", interval_ms_);
    options.number({0, "interval-count"}, "stop after N intervals", interval_limit_);
    options.number({0, "timeout"}, "stop after N milliseconds", timeout_ms_);
    options.text({'o', "output"}, "FILE", "write here, not to standard error", path_);
    options.flag({0, "append"}, "add to that file", append_);
    options.number({0, "log-fd"}, "write to the descriptor N", log_fd_);
    options.flag({0, "summary"}, "with -I, also show the totals at the end", totals_);
    options.text({0, "pre"}, "COMMAND", "have the shell run this before each run, uncounted",
                 before_);
    options.text({0, "post"}, "COMMAND", "and this after it", after_);
    options.flag({'S', "sync"}, "write out the page cache before each run", sync_);
  }

  int run(const Words& words) override {
    settle_options(words);
    output_.emplace(path_, static_cast<int>(log_fd_), append_);
    counters_.emplace(registry_, PHOST_COUNTERS_ID);
    int status = 0;
    for (uint32_t done = 0; done < runs_ && interruption().count == 0; ++done) {
      run_in_shell("--pre", before_);
      if (sync_) {
        sync();
      }
      target_.prepare(words, -1);
      if (done == 0) {
        catch_interruptions();
        plan_.resolve(*counters_, target_.get());
      }
      status = run_once();
      run_in_shell("--post", after_);
    }
    if (interval_ms_ == 0 || totals_) {
      summary_.subject = target_.describe(words);
      output_->write(text_.whole(table_, summary_));
    }
    return status;
  }

 private:
  void settle_options(const Words& words) {
    const auto refuse_if = [](bool wrong, const char* cause, const char* remedy) {
      if (wrong) {
        throw Error(PHOST_BAD_INPUT, cause, remedy);
      }
    };
    const bool has_cgroups = cgroups_ || !each_cgroup_.empty();
    refuse_if(runs_ == 0 || (runs_ > 1 && (words.empty() || interval_ms_ != 0)),
              "-r takes a number from 1 and a workload, and does not go with -I", "");
    refuse_if(interval_limit_ != 0 && interval_ms_ == 0, "--interval-count needs intervals",
              "add -I MILLISECONDS");
    refuse_if(fcntl(static_cast<int>(log_fd_), F_GETFD) < 0,
              "the descriptor of --log-fd is not open", "redirect it, as in --log-fd 3 3>counts");
    refuse_if(cgroups_ && !each_cgroup_.empty(), "-G and --for-each-cgroup both name cgroups",
              "give one of them");
    if (shared_ && !has_cgroups) {
      registry_.tell("--bpf-counters shares counters among cgroups, and none is named");
    }
    if (has_cgroups) {
      target_.widen_to_system();
    }
  }

  void open_counters() {
    const std::string cgroups = cgroups_.value_or(each_cgroup_);
    const std::string root = cgroups.empty() ? "" : cgroup_root();
    const auto flag = [](bool on, uint32_t bit) { return on ? bit : 0; };
    const phost_counting counting{.size = sizeof counting,
                                  .flags = flag(unscaled_, PHOST_COUNTING_UNSCALED) |
                                           flag(target_.delay_ns() != 0, PHOST_COUNTING_DELAYED) |
                                           flag(!each_cgroup_.empty(), PHOST_COUNTING_EACH_CGROUP) |
                                           flag(shared_, PHOST_COUNTING_SHARED),
                                  .target = &target_.get(),
                                  .cgroups = cgroups.c_str(),
                                  .cgroup_root = root.c_str(),
                                  .division = text_.division()};
    check((*counters_)->prepare, counters_->get(), &counting);
  }

  int run_once() {
    open_counters();
    Workload* workload = target_.workload();
    const bool delayed = target_.delay_ns() != 0;
    if (delayed) {
      release(workload);
      wait_until(Clock::now() + std::chrono::nanoseconds(target_.delay_ns()));
    }
    check((*counters_)->enable, counters_->get());
    if (!delayed) {
      release(workload);
    }
    try {
      count();
    } catch (const Error&) {
      target_.finish(0);
      throw;
    }

    if (workload != nullptr && interruption().from_terminal) {
      static_cast<void>(workload->wait_for_end(1000));
    }
    const bool ended = workload != nullptr && workload->wait_for_end(0);
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_CHILDREN, &before);
    const int status = target_.finish(interruption().signal);
    if (ended && getrusage(RUSAGE_CHILDREN, &after) == 0) {
      summary_.user_s.add(seconds(after.ru_utime) - seconds(before.ru_utime));
      summary_.system_s.add(seconds(after.ru_stime) - seconds(before.ru_stime));
    }
    return status;
  }

  static void release(Workload* workload) {
    if (workload != nullptr) {
      workload->release();
    }
  }

  void count() {
    const Clock::time_point start = Clock::now();
    const Clock::time_point end =
        timeout_ms_ != 0 ? start + milliseconds(timeout_ms_) : Clock::time_point::max();
    Clock::time_point next = interval_ms_ != 0 ? start : end;
    for (uint64_t done = 1;; ++done) {
      // Intervals keep their beat, and those that a slow output has missed are passed over.
      while (interval_ms_ != 0 && next <= Clock::now()) {
        next += milliseconds(interval_ms_);
      }
      const bool goes_on = wait_until(std::min(next, end)) && next < end && done != interval_limit_;
      phost_readings read{};
      check((*counters_)->read, counters_->get(), &read);
      table_.add({read.readings, read.count}, interval_ms_ != 0);
      const double elapsed = static_cast<double>(read.elapsed_ns) / 1e9;
      if (interval_ms_ != 0) {
        CountTable latest;
        latest.add({read.readings, read.count});
        output_->write(text_.interval(latest, elapsed));
      }
      if (!goes_on) {
        summary_.runs_s.push_back(elapsed);
        summary_.elapsed_s.add(elapsed);
        return;
      }
    }
  }

  // False if the target ends or phost is interrupted first.
  bool wait_until(Clock::time_point time) {
    // Short waits notice a signal that comes just before one, and the end of a single thread.
    constexpr milliseconds longest(100);
    while (interruption().count == 0) {
      const auto left = std::chrono::ceil<milliseconds>(time - Clock::now());
      if (left.count() <= 0) {
        return true;
      }
      if (!target_.wait({}, static_cast<int>(std::min(left, longest).count()))) {
        break;
      }
    }
    return false;
  }

  Registry& registry_;
  Target target_;
  std::optional<Instance<phost_counters>> counters_;
  CountPlan plan_;
  CountText text_;
  std::optional<std::string> cgroups_;
  std::string each_cgroup_;
  std::string path_;
  std::string before_;
  std::string after_;
  uint32_t runs_ = 1;
  uint32_t interval_ms_ = 0;
  uint32_t interval_limit_ = 0;
  uint32_t timeout_ms_ = 0;
  uint32_t log_fd_ = STDERR_FILENO;
  bool append_ = false;
  bool totals_ = false;
  bool sync_ = false;
  bool shared_ = false;
  bool unscaled_ = false;

  std::optional<Output> output_;
  CountTable table_;
  CountText::Summary summary_;
};

const bool registered = register_command<Stat>("stat", "[OPTIONS] [--] [WORKLOAD ARGS...]",
                                               "Count events, and compute metrics from them");

}  // namespace
}  // namespace phost
