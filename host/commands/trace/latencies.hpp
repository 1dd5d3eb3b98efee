// How long the calls of one syscall took.
#pragma once

#include <phost/draft/event.h>

#include <map>
#include <span>

namespace phost {

// The count, sum, minimum and maximum are exact. The rest comes from buckets an eighth of a
// doubling wide, so memory stays flat however many calls there are.
class Latencies {
 public:
  void add(uint64_t nanoseconds);
  void add(const phost_syscall_totals& totals, std::span<const phost_latency_bucket> buckets);

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] uint64_t total_ns() const { return total_ns_; }
  [[nodiscard]] uint64_t min_ns() const { return min_ns_; }
  [[nodiscard]] uint64_t max_ns() const { return max_ns_; }
  // The rest need a count above 0.
  [[nodiscard]] uint64_t mean_ns() const { return total_ns_ / count_; }
  [[nodiscard]] uint64_t percentile_ns(uint32_t percent) const;
  // The standard error of the mean over the mean, which perf calls stddev.
  [[nodiscard]] double relative_error() const;

 private:
  [[nodiscard]] uint64_t middle_of(const phost_latency_bucket& bucket) const;

  uint64_t count_ = 0;
  uint64_t total_ns_ = 0;
  uint64_t min_ns_ = UINT64_MAX;
  uint64_t max_ns_ = 0;
  std::map<uint64_t, phost_latency_bucket> buckets_;  // by low_ns
};

}  // namespace phost
