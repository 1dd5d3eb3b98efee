/* The programs for syscalls. Raw tracepoints see 32-bit calls too, and cannot hide an event from
 * another tracer. Entry and exit are separate records, so that phost knows of a call while it
 * blocks. */
#ifndef PHOST_BPF_SYSCALLS_H
#define PHOST_BPF_SYSCALLS_H

#include "rules.h"
#include "stacks.h"
#include "totals.h"

#define MAX_ERRNO 4095

static __always_inline uint64_t size_with_payload(const struct scratch* scratch,
                                                  uint64_t detail_size) {
  return sizeof(struct record) + detail_size + at_most(scratch->used, PHOST_MAX_CAPTURE_TOTAL);
}

static __always_inline void copy_arguments(uint64_t* to, const uint64_t* from) {
  for (int i = 0; i < 6; ++i) {
    to[i] = from[i];
  }
}

static __always_inline void read_arguments_as(const char* registers, struct thread* thread,
                                              uint32_t abi, uint64_t mask) {
  for (int i = 0; i < 6; ++i) {
    thread->arguments[i] = *(const uint64_t*)(registers + config.pt_regs[abi].arguments[i]) & mask;
  }
}

/* Sends the entry of the thread's call with the payload as it stands. `time_ns` is 0 for now. */
static __always_inline bool send_entry(struct scratch* scratch, struct thread* thread, uint8_t lane,
                                       uint64_t time_ns) {
  const uint64_t size = size_with_payload(scratch, sizeof scratch->entry.detail);
  if (!make_room(size, true)) {
    return false;
  }
  struct record* record = &scratch->entry.record;
  describe(record, thread, PHOST_EVENT_SYSCALL_ENTRY, sizeof scratch->entry.detail);
  record->abi = thread->abi;
  record->lane = lane;
  scratch->entry.detail.size = sizeof scratch->entry.detail;
  scratch->entry.detail.number = thread->number;
  copy_arguments(scratch->entry.detail.arguments, thread->arguments);
  /* Taken last, so that the call's duration leaves phost's own work out. */
  record->time_ns = time_ns ? time_ns : bpf_ktime_get_ns();
  return send(record, size);
}

static __always_inline void send_exit(struct scratch* scratch, const struct thread* thread,
                                      int64_t result, uint64_t time_ns) {
  struct record* record = &scratch->exit.record;
  describe(record, thread, PHOST_EVENT_SYSCALL_EXIT, sizeof scratch->exit.detail);
  record->abi = thread->abi;
  record->time_ns = time_ns;
  scratch->exit.detail =
      (phost_syscall_exit){sizeof scratch->exit.detail, thread->entry_tid, result};
  /* The result matters more than the captures, without which arguments show as addresses. */
  if (!send(record, size_with_payload(scratch, sizeof scratch->exit.detail))) {
    __sync_fetch_and_add(send(record, sizeof *record + sizeof scratch->exit.detail)
                             ? &state.uncaptured
                             : &state.unended,
                         1);
  }
}

static __always_inline void load_call(struct scratch* scratch, const struct thread* thread) {
  scratch->plan = thread->plan;
  scratch->word_size = thread->abi ? config.word_size[1] : config.word_size[0];
  copy_arguments(scratch->arguments, thread->arguments);
}

/* Leaves the plan for the call's exit in thread->plan. */
__noinline int capture_entry(struct scratch* scratch, struct thread* thread, uint64_t pt_regs) {
  if (!scratch || !thread) {
    return 0;
  }
  const char* registers =
      view_of(pt_regs, config.casts.pt_regs, scratch->registers, config.pt_regs[0].byte_size);
  if (thread->abi) {
    read_arguments_as(registers, thread, 1, UINT32_MAX);
  } else {
    read_arguments_as(registers, thread, 0, UINT64_MAX);
  }
  load_call(scratch, thread);
  if (plan_at(scratch->plan)->has_selectors) {
    choose_plan(scratch);
  }
  thread->plan = scratch->plan;
  run_rules(scratch, PHASE(PHOST_AT_ENTRY));
  thread->missed_memory = scratch->missed_memory;
  /* The first exec's stack is phost's own. */
  const bool with_stack = config.syscall_stacks && state.phase == PHASE_RUNNING;
  if ((with_stack && !send_stack(thread, LANE_THREAD, pt_regs)) ||
      !send_entry(scratch, thread, with_stack ? LANE_THREAD : LANE_NONE, 0)) {
    count_lost();
    thread->plan = PLAN_UNWANTED;
  }
  return 0;
}

/* BPF cannot read a page that is not resident. The kernel has since read it, so try once more. */
__noinline int capture_again(struct scratch* scratch, struct thread* thread) {
  if (!scratch || !thread) {
    return 0;
  }
  thread->missed_memory = 0;
  load_call(scratch, thread);
  run_rules(scratch, PHASE(PHOST_AT_ENTRY));
  describe(&scratch->late.record, thread, PHOST_EVENT_LATE_CAPTURES, 0);
  scratch->late.record.time_ns = bpf_ktime_get_ns();
  send(&scratch->late.record, size_with_payload(scratch, 0));
  return 0;
}

static __always_inline int64_t result_of(const struct bpf_raw_tracepoint_args* context,
                                         const struct thread* thread) {
  return thread->abi ? (int32_t)context->args[1] : (int64_t)context->args[1];
}

static __always_inline uint32_t error_in(int64_t result) {
  return result < 0 && result >= -MAX_ERRNO ? -result : 0;
}

/* The verifier would check the capture rules anew for each program that runs them, and its time is
 * most of phost's start-up. So this one program does, and the tracepoints' programs jump to it. */
SEC("raw_tp")
int capture(struct bpf_raw_tracepoint_args* context) {
  const uint64_t task = bpf_get_current_task();
  struct thread* thread = bpf_map_lookup_elem(&threads, &task);
  struct scratch* scratch = thread ? scratch_for(thread->moment) : nullptr;
  if (!scratch) {
    return 0;
  }
  if (!thread->entry_is_sent) {
    thread->entry_is_sent = 1;
    capture_entry(scratch, thread, context->args[0]);
  }
  if (thread->moment == MOMENT_ENTRY || thread->plan == PLAN_UNWANTED) {
    return 0;
  }
  const uint64_t now_ns = bpf_ktime_get_ns();
  if (thread->missed_memory) {
    capture_again(scratch, thread);
  }
  if (thread->moment == MOMENT_EXIT) {
    load_call(scratch, thread);
    const int64_t result = result_of(context, thread);
    scratch->arguments[RESULT_SLOT] = result;
    run_rules(scratch, PHASE(PHOST_AT_ANY_EXIT) | (error_in(result) ? 0 : PHASE(PHOST_AT_EXIT)));
    send_exit(scratch, thread, result, now_ns);
    thread->plan = PLAN_UNWANTED;
  }
  return 0;
}

struct {
  __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
  __uint(max_entries, 1);
  __type(key, uint32_t);
  __type(value, uint32_t);
} capturer SEC(".maps");

/* A program that calls this can call no function of its own: not every kernel allows both. */
static __always_inline void jump_to_capture(void* context, struct thread* thread, uint8_t moment) {
  thread->moment = moment;
  bpf_tail_call(context, &capturer, 0);
}

/* Returns whether the call is wanted. */
static __always_inline bool begin_call(struct thread* thread, uint32_t number) {
  const uint32_t abi = syscall_abi();
  thread->plan = tables.first_plan[abi & 1][at_most(number, MAX_SYSCALLS)];
  if (thread->plan == PLAN_UNWANTED || state.phase == PHASE_HELD || !in_scope()) {
    thread->plan = PLAN_UNWANTED;
    return false;
  }
  thread->abi = abi;
  thread->number = number;
  thread->entry_tid = thread->tid;
  thread->entry_is_sent = 0;
  if (config.counts_totals) {
    thread->entry_ns = bpf_ktime_get_ns();
  }
  return true;
}

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 1);
  __type(key, int32_t);
  __type(value, struct blocked_call);
} blocked_calls SEC(".maps");

/* phost has made up the entry of such a call from /proc. */
static __always_inline void resume_blocked_call(struct thread* thread) {
  const struct blocked_call* call = bpf_map_lookup_elem(&blocked_calls, &thread->tid);
  if (call) {
    copy_arguments(thread->arguments, call->arguments);
    thread->number = call->number;
    thread->plan = call->plan;
    thread->abi = call->abi;
    thread->entry_tid = thread->tid;
    thread->entry_is_sent = 1;
    bpf_map_delete_elem(&blocked_calls, &thread->tid);
  }
}

/* Returns the current thread if the call that it is leaving is wanted. */
static __always_inline struct thread* end_call(const struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = current_thread();
  if (!thread) {
    return nullptr;
  }
  /* A call that seccomp refuses has an exit and no entry. */
  if (thread->position == POSITION_BETWEEN_CALLS && config.pt_regs[0].refused_number) {
    uint64_t number;
    bpf_probe_read_kernel(&number, sizeof number,
                          (const char*)context->args[0] + config.pt_regs[0].refused_number);
    begin_call(thread, number);
  } else if (thread->position == POSITION_UNKNOWN && config.target_kind == PHOST_TARGET_ATTACH) {
    resume_blocked_call(thread);
  }
  thread->position = POSITION_BETWEEN_CALLS;
  if (state.phase == PHASE_EXECUTING) {
    state.phase = PHASE_HELD; /* the exec failed */
  }
  return thread->plan != PLAN_UNWANTED ? thread : nullptr;
}

SEC("raw_tp/sys_enter")
int on_entry(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = current_thread();
  if (!thread) {
    return 0;
  }
  const uint32_t number = context->args[1];
  if (state.phase == PHASE_HELD && number == config.exec_number) {
    state.phase = PHASE_EXECUTING;
  }
  thread->position = POSITION_IN_CALL;
  if (begin_call(thread, number) && !config.counts_totals) {
    jump_to_capture(context, thread, MOMENT_ENTRY);
  }
  return 0;
}

SEC("raw_tp/sys_exit")
int on_exit(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = end_call(context);
  if (thread) {
    jump_to_capture(context, thread, MOMENT_EXIT);
  }
  return 0;
}

/* Stands in for on_exit when calls are only counted. */
SEC("raw_tp/sys_exit")
int on_counted_exit(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = end_call(context);
  if (!thread) {
    return 0;
  }
  thread->plan = PLAN_UNWANTED;
  const uint64_t now_ns = bpf_ktime_get_ns();
  const int64_t result = result_of(context, thread);
  if (add_to_totals(thread, error_in(result), now_ns)) {
    return 0;
  }
  struct scratch* scratch = scratch_for(MOMENT_EXIT);
  if (scratch && send_entry(scratch, thread, LANE_NONE, thread->entry_ns)) {
    send_exit(scratch, thread, result, now_ns);
  } else {
    count_lost();
  }
  return 0;
}

/* An exec's exit comes too late for a second try. This is the last moment with the old memory. */
static __always_inline struct thread* exec_that_missed_memory(void) {
  struct thread* thread = current_thread();
  return thread && thread->plan != PLAN_UNWANTED && thread->missed_memory ? thread : nullptr;
}

SEC("raw_tp/sched_prepare_exec")
int on_prepare_exec(void* context) {
  struct thread* thread = exec_that_missed_memory();
  if (thread) {
    jump_to_capture(context, thread, MOMENT_EXEC);
  }
  return 0;
}

/* For kernels before 6.10, which lack that tracepoint. */
SEC("kprobe/begin_new_exec")
int on_begin_exec(void) {
  struct thread* thread = exec_that_missed_memory();
  return thread ? capture_again(scratch_for(MOMENT_EXEC), thread) : 0;
}

#endif
