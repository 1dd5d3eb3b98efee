#include "totals_reader.hpp"

#include <bpf/bpf.h>

#include <cstring>

namespace phost::bpf {
namespace {

uint64_t bucket_start_ns(uint32_t bucket) {
  if (bucket == 0 || bucket == LATENCY_BUCKETS) {
    return bucket == 0 ? 0 : UINT64_MAX;
  }
  const uint32_t doublings = (bucket - 1) / LATENCY_STEPS;
  const uint64_t steps = LATENCY_STEPS + (bucket - 1) % LATENCY_STEPS;
  return steps << (LATENCY_SHIFT - LATENCY_STEP_BITS + doublings);
}

}  // namespace

const phost_event* TotalsReader::next() {
  totals_key key{};
  totals sums{};
  if (bpf_map_get_next_key(map_fd_, key_ ? &*key_ : nullptr, &key) != 0 ||
      bpf_map_lookup_elem(map_fd_, &key, &sums) != 0) {
    return nullptr;
  }
  key_ = key;
  buckets_.clear();
  for (uint32_t i = 0; i < LATENCY_BUCKETS; ++i) {
    if (sums.buckets[i] != 0) {
      buckets_.push_back({bucket_start_ns(i), bucket_start_ns(i + 1), sums.buckets[i]});
    }
  }
  detail_ = {sizeof detail_, key.number,    key.error,   0,
             sums.count,     sums.total_ns, sums.min_ns, sums.max_ns};
  event_ = {.size = sizeof event_,
            .kind = PHOST_EVENT_SYSCALL_TOTALS,
            .time_ns = sums.last_exit_ns,
            .pid = key.pid,
            .tid = key.tid,
            .cpu = -1,
            .abi = key.abi != 0 ? abi_.compat : &abi_,
            .detail = &detail_,
            .payload = {reinterpret_cast<const uint8_t*>(buckets_.data()),
                        buckets_.size() * sizeof(phost_latency_bucket)}};
  std::memcpy(event_.comm, sums.comm, sizeof sums.comm);
  return &event_;
}

}  // namespace phost::bpf
