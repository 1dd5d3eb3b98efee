// Samples summed by event, thread and stack: what every table and graph is made from.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <phost/cxx/numbering.hpp>
#include <string>
#include <vector>

#include "pipeline/event.hpp"
#include "profile/sample_filter.hpp"
#include "profile/stack_table.hpp"

namespace phost {

struct Weight {
  uint64_t period = 0;
  uint64_t samples = 0;

  Weight& operator+=(Weight other) {
    return *this = {period + other.period, samples + other.samples};
  }
  Weight operator-(Weight other) const { return {period - other.period, samples - other.samples}; }
};

// Who was running, and where. What the profile does not keep is zero.
struct Context {
  std::string comm;
  int32_t pid = 0;
  int32_t tid = 0;
  int32_t cpu = 0;
  auto operator<=>(const Context&) const = default;
};

class Profile {
 public:
  // The less that tells samples apart, the smaller the profile.
  enum Detail : uint32_t {
    thread_ids = 1,
    cpus = 2,
    callers = 4,
    // Counts each branch record once, as a stack of its target and its source, instead of samples.
    branches = 8,
  };

  struct Bucket {
    uint32_t context;
    StackTable::Id stack;
    Weight weight;
  };
  struct Sums {
    const phost_event_type* type = nullptr;
    Weight total;  // of the samples in scope, whether selected or not
    Weight selected;
    std::vector<Bucket> buckets;
    PairNumbering numbers;  // of the buckets, plus 1
  };

  Profile(Symbolizer& symbolizer, SampleFilter& filter, uint32_t detail,
          std::span<const phost_event_type* const> types);

  // Passes over all but samples and losses.
  void add(const Event& event);
  // Keeps so many of every eight samples, and forgets the threads and stacks that have none left.
  void thin(uint64_t eighths);

  [[nodiscard]] bool empty() const { return contexts().empty(); }
  [[nodiscard]] uint32_t detail() const { return detail_; }
  [[nodiscard]] const std::deque<Sums>& events() const { return events_; }
  [[nodiscard]] const std::vector<Context>& contexts() const { return contexts_.keys(); }
  [[nodiscard]] const StackTable& stacks() const { return stacks_; }
  // Whether any sample had more than the frame of its own address.
  [[nodiscard]] bool has_callers() const { return has_callers_; }
  [[nodiscard]] uint64_t lost() const { return lost_; }

 private:
  struct RecentThread {
    std::optional<uint32_t> context;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    char comm[sizeof(phost_event::comm)];
  };

  static void sum(Sums& sums, const Bucket& more);
  uint32_t context_of(const Event& event);
  Sums& sums_of(const phost_event_type* type);
  void count(Sums& sums, const Event& event, std::span<const phost_frame> frames, Weight weight);

  SampleFilter& filter_;
  uint32_t detail_;
  StackTable stacks_;
  Numbering<Context> contexts_;
  std::array<RecentThread, 64> recent_{};
  std::deque<Sums> events_;
  bool has_callers_ = false;
  uint64_t lost_ = 0;
};

}  // namespace phost
