/* Counts calls in the kernel, for a summary. */
#ifndef PHOST_BPF_TOTALS_H
#define PHOST_BPF_TOTALS_H

#include "threads.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 1);
  __type(key, struct totals_key);
  __type(value, struct totals);
} totals SEC(".maps");

static const struct totals no_totals = {.min_ns = UINT64_MAX};

__noinline int latency_bucket(uint64_t nanoseconds) {
  if (!(nanoseconds >> LATENCY_SHIFT)) {
    return 0;
  }
  uint32_t power = 0;
#pragma unroll
  for (uint32_t shift = 32; shift; shift /= 2) {
    /* Without a branch, each of which would double the verifier's work. */
    uint64_t negated = -(nanoseconds >> (power + shift));
    PIN(negated);
    power += (negated >> 63) * shift;
  }
  const uint32_t step = (nanoseconds >> (power - LATENCY_STEP_BITS)) % LATENCY_STEPS;
  return MIN(1 + (power - LATENCY_SHIFT) * LATENCY_STEPS + step, LATENCY_BUCKETS - 1);
}

/* Returns false if the map has no room, and the call must then be sent as events. Each entry is
 * one thread's, so nothing here needs to be atomic. */
static __always_inline bool add_to_totals(const struct thread* thread, uint16_t error,
                                          uint64_t now_ns) {
  const uint64_t nanoseconds = now_ns - thread->entry_ns;
  const struct totals_key key = {thread->pid, thread->tid, thread->number, thread->abi, error};
  struct totals* sums = bpf_map_lookup_elem(&totals, &key);
  if (!sums) {
    bpf_map_update_elem(&totals, &key, &no_totals, BPF_NOEXIST);
    sums = bpf_map_lookup_elem(&totals, &key);
  }
  if (!sums) {
    return false;
  }
  ++sums->count;
  sums->total_ns += nanoseconds;
  sums->min_ns = MIN(sums->min_ns, nanoseconds);
  sums->max_ns = nanoseconds > sums->max_ns ? nanoseconds : sums->max_ns;
  sums->last_exit_ns = now_ns;
  read_comm(sums->comm);
  /* Pinned, or clang 19 drops the mask that the verifier needs. */
  uint64_t bucket = latency_bucket(nanoseconds);
  PIN(bucket);
  ++sums->buckets[bucket & (LATENCY_BUCKETS - 1)];
  return true;
}

#endif
