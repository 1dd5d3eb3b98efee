#include "commands/trace/latencies.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace phost {

void Latencies::add(uint64_t nanoseconds) {
  constexpr int significant_bits = 4;
  const int shift = std::max(static_cast<int>(std::bit_width(nanoseconds)) - significant_bits, 0);
  const uint64_t low_ns = nanoseconds >> shift << shift;
  const phost_latency_bucket bucket{low_ns, low_ns + (uint64_t{1} << shift), 1};
  add({.count = 1, .total_ns = nanoseconds, .min_ns = nanoseconds, .max_ns = nanoseconds},
      {&bucket, 1});
}

void Latencies::add(const phost_syscall_totals& totals,
                    std::span<const phost_latency_bucket> buckets) {
  count_ += totals.count;
  total_ns_ += totals.total_ns;
  min_ns_ = std::min(min_ns_, totals.min_ns);
  max_ns_ = std::max(max_ns_, totals.max_ns);
  for (const phost_latency_bucket& bucket : buckets) {
    if (const auto [known, is_new] = buckets_.try_emplace(bucket.low_ns, bucket); !is_new) {
      known->second.count += bucket.count;
    }
  }
}

uint64_t Latencies::middle_of(const phost_latency_bucket& bucket) const {
  const uint64_t low_ns = std::max(bucket.low_ns, min_ns_);
  const uint64_t high_ns = std::min(bucket.high_ns - 1, max_ns_);
  return low_ns / 2 + high_ns / 2 + (low_ns & high_ns & 1);
}

uint64_t Latencies::percentile_ns(uint32_t percent) const {
  const uint64_t rank = (count_ * percent + 99) / 100;
  uint64_t seen = 0;
  for (const auto& [low_ns, bucket] : buckets_) {
    seen += bucket.count;
    if (seen >= rank && rank < count_) {
      return middle_of(bucket);
    }
  }
  return max_ns_;
}

double Latencies::relative_error() const {
  if (count_ < 2 || total_ns_ == 0) {
    return 0;
  }
  const auto count = static_cast<double>(count_);
  const double mean = static_cast<double>(total_ns_) / count;
  double squares = 0;
  for (const auto& [low_ns, bucket] : buckets_) {
    squares += static_cast<double>(bucket.count) *
               std::pow(static_cast<double>(middle_of(bucket)) - mean, 2);
  }
  return std::sqrt(squares / (count - 1) / count) / mean;
}

}  // namespace phost
