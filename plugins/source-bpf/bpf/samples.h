/* The programs for probes and counters. */
#ifndef PHOST_BPF_SAMPLES_H
#define PHOST_BPF_SAMPLES_H

#include "stacks.h"

#define MAX_KERNEL_FRAMES 127
#define KERNEL_THREAD_FLAG 0x200000 /* PF_KTHREAD */
#define THROTTLED UINT64_MAX        /* MAX_INTERRUPTS */

struct sample_record {
  struct record record;
  struct sample detail;
};

static __always_inline bool send_kernel_chain(void* context, int32_t owner, uint8_t lane) {
  struct piece* piece = bpf_ringbuf_reserve(&ring, sizeof *piece + MAX_KERNEL_FRAMES * 8, 0);
  if (!piece) {
    return false;
  }
  const long length = bpf_get_stack(context, piece + 1, MAX_KERNEL_FRAMES * 8, 0);
  *piece = (struct piece){PIECE_KERNEL_CHAIN, lane, 0, owner, 0, length > 0 ? length : 0};
  bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
  return true;
}

/* `context` is null for a sample that was taken in user space. */
static __always_inline void send_sample(struct sample_record* out, struct thread* thread,
                                        uint8_t lane, uint64_t user_registers, void* context) {
  const int32_t owner = current_owner(thread, lane);
  const bool sent =
      make_room(sizeof *out + MAX_PT_REGS, lane == LANE_THREAD) &&
      (config.sample_stacks && user_registers ? send_stack(thread, lane, user_registers)
                                              : send_registers(owner, lane, user_registers)) &&
      (!context || send_kernel_chain(context, owner, lane));
  if (!sent) {
    count_lost();
    return;
  }
  describe(&out->record, thread, PHOST_EVENT_SAMPLE, sizeof out->detail);
  out->record.lane = lane;
  send_now_or_lose(&out->record, sizeof *out);
}

SEC("uprobe")
int on_user_probe(void* context) {
  struct thread* thread = current_thread();
  if (thread && state.phase == PHASE_RUNNING && in_scope()) {
    struct sample_record out = {.detail = {bpf_get_attach_cookie(context), 1}};
    send_sample(&out, thread, LANE_THREAD, address_of(context), nullptr);
  }
  return 0;
}

/* The registers with which the thread entered the kernel, or 0 if it has no user side. */
static __always_inline uint64_t user_registers(void) {
  struct task_struct* task = bpf_get_current_task_btf();
  const bool has_user_side = LOAD(uint64_t, task, task_struct, mm) &&
                             !(LOAD(uint32_t, task, task_struct, flags) & KERNEL_THREAD_FLAG);
  return has_user_side ? address_of((const void*)bpf_task_pt_regs(task)) : 0;
}

/* perf_event has done the filtering. Returning 0 keeps it from writing a sample of its own. */
SEC("perf_event")
int on_counter(void* context) {
  if (state.stopped) {
    return 0;
  }
  const uint64_t task = bpf_get_current_task();
  const struct thread* known = bpf_map_lookup_elem(&threads, &task);
  struct thread thread = {.interrupted_sp = known ? known->interrupted_sp : 0};
  identify(&thread.pid, &thread.tid);
  if (roles_of(thread.pid) & ID_EXCLUDED) {
    return 0;
  }
  /* The context's public layout differs between architectures, and the kernel's own does not. */
  const uint64_t data = READ(uint64_t, context, bpf_perf_event_data_kern, data);
  /* An inherited event has its parent's program, but not its cookie. */
  const uint64_t event = READ(uint64_t, context, bpf_perf_event_data_kern, event);
  const uint64_t parent = READ(uint64_t, event, perf_event, parent);
  if (READ(uint64_t, event + OFFSET(perf_event, hw), hw_perf_event, interrupts) == THROTTLED) {
    __sync_fetch_and_add(&state.throttles, 1);
  }
  struct sample_record out = {
      .detail = {READ(uint64_t, parent ? parent : event, perf_event, bpf_cookie),
                 READ(uint64_t, data, perf_sample_data, period),
                 READ(uint64_t, data, perf_sample_data, addr)}};
  send_sample(&out, &thread, LANE_COUNTER, user_registers(), context);
  return 0;
}

#endif
