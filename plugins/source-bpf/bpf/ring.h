/* The ring that carries records to phost. */
#ifndef PHOST_BPF_RING_H
#define PHOST_BPF_RING_H

#include "threads.h"

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline uint64_t ring_used(void) {
  return bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
}

static __always_inline void count_lost(void) { __sync_fetch_and_add(&state.lost, 1); }

/* A wake-up costs an interrupt, so phost gets one only when the ring is filling. */
static __always_inline uint64_t wake_flag(void) {
  if (state.woken || ring_used() < config.ring_size / 8) {
    return BPF_RB_NO_WAKEUP;
  }
  state.woken = 1;
  return BPF_RB_FORCE_WAKEUP;
}

__noinline int keep_waiting(uint64_t deadline_ns) {
  return ring_used() > config.ring_size / 2 && bpf_ktime_get_ns() < deadline_ns;
}
DEFINE_REPEAT(wait_briefly, keep_waiting, 180, uint64_t)
DEFINE_REPEAT(wait_for_reader, wait_briefly, 180, uint64_t)

/* Whether a record that begins an event may be sent. The ring's last part is kept for the exits of
 * calls in progress. Past half, a thread that can wait does so, for a time that grows with the
 * record: the second half then lasts phost seconds instead of milliseconds. Once the ring is full
 * nobody waits, so a phost that is stopped holds nothing up for long. */
static __always_inline bool make_room(uint64_t bytes, bool can_wait) {
  const uint64_t nanoseconds_per_byte = 500;
  const uint64_t used = ring_used();
  const uint32_t kept = config.ring_size / 16 > 2048 ? config.ring_size / 16 : 2048;
  if (used + bytes > config.ring_size - kept) {
    return false;
  }
  if (config.slows_down && can_wait && used > config.ring_size / 2) {
    wait_for_reader(bpf_ktime_get_ns() + bytes * nanoseconds_per_byte);
  }
  return true;
}

/* Fills in all but the time. */
static __always_inline void describe(struct record* record, const struct thread* thread,
                                     uint8_t kind, uint8_t detail_size) {
  record->kind = kind;
  record->lane = LANE_NONE;
  record->abi = 0;
  record->detail_size = detail_size;
  record->cpu = (int32_t)bpf_get_smp_processor_id();
  record->pid = thread->pid;
  record->tid = thread->tid;
  record->lost = state.lost;
  read_comm(record->comm);
}

static __always_inline bool send(struct record* record, uint64_t size) {
  return bpf_ringbuf_output(&ring, record, size, wake_flag()) == 0;
}

static __always_inline void send_now_or_lose(struct record* record, uint64_t size) {
  record->time_ns = bpf_ktime_get_ns();
  if (!send(record, size)) {
    count_lost();
  }
}

#endif
