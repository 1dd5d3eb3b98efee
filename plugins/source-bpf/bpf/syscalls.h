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

static __always_inline void read_arguments_as(struct scratch* scratch, uint32_t abi,
                                              uint64_t mask) {
  for (int i = 0; i < 6; ++i) {
    scratch->arguments[i] =
        *(const uint64_t*)((const char*)scratch->registers + config.pt_regs[abi].arguments[i]) &
        mask;
  }
}

/* Sends the entry of the thread's call with the payload as it stands. `time_ns` may be 0, for now.
 */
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

/* Returns the plan for the call's exit. */
__noinline int begin_call(struct scratch* scratch, struct thread* thread, uint64_t pt_regs) {
  if (!scratch || !thread) {
    return PLAN_UNWANTED;
  }
  bpf_probe_read_kernel(scratch->registers, config.pt_regs[0].byte_size, (const void*)pt_regs);
  if (thread->abi) {
    read_arguments_as(scratch, 1, UINT32_MAX);
  } else {
    read_arguments_as(scratch, 0, UINT64_MAX);
  }
  copy_arguments(thread->arguments, scratch->arguments);
  scratch->plan = thread->plan;
  if (pass_over_plan(scratch)) {
    choose_plan(scratch);
  }
  /* The first exec's stack is phost's own. */
  const bool with_stack = config.syscall_stacks && state.phase == PHASE_RUNNING;
  run_rules(scratch, thread->abi, PHASE(PHOST_AT_ENTRY));
  thread->missed_memory = scratch->missed_memory;
  if ((with_stack && !send_stack(thread, LANE_THREAD, pt_regs)) ||
      !send_entry(scratch, thread, with_stack ? LANE_THREAD : LANE_NONE, 0)) {
    count_lost();
    return PLAN_UNWANTED;
  }
  return (int)scratch->plan;
}

static __always_inline void enter(struct thread* thread, uint32_t program, uint64_t pt_regs,
                                  uint32_t number) {
  const uint32_t abi = syscall_abi();
  thread->plan = tables.first_plan[abi & 1][at_most(number, MAX_SYSCALLS)];
  if (thread->plan == PLAN_UNWANTED || state.phase == PHASE_HELD || !in_scope()) {
    thread->plan = PLAN_UNWANTED;
    return;
  }
  thread->abi = abi;
  thread->number = number;
  thread->entry_tid = thread->tid;
  if (config.counts_totals) {
    thread->entry_ns = bpf_ktime_get_ns();
  } else {
    thread->plan = begin_call(scratch_for(program), thread, pt_regs);
  }
}

/* BPF cannot read a page that is not resident. The kernel has since read it, so try once more. */
static __always_inline void send_late_captures(struct scratch* scratch, struct thread* thread) {
  thread->missed_memory = 0;
  run_rules(scratch, thread->abi, PHASE(PHOST_AT_ENTRY));
  describe(&scratch->late.record, thread, PHOST_EVENT_LATE_CAPTURES, 0);
  scratch->late.record.time_ns = bpf_ktime_get_ns();
  send(&scratch->late.record, size_with_payload(scratch, 0));
}

static __always_inline struct scratch* resume_call(const struct thread* thread, uint32_t program) {
  struct scratch* scratch = scratch_for(program);
  if (scratch) {
    scratch->plan = thread->plan;
    copy_arguments(scratch->arguments, thread->arguments);
  }
  return scratch;
}

static __always_inline void end_call(struct thread* thread, int64_t result) {
  const uint64_t now_ns = bpf_ktime_get_ns();
  const bool failed = result < 0 && result >= -MAX_ERRNO;
  if (config.counts_totals &&
      add_to_totals(thread, failed ? -result : 0, now_ns - thread->entry_ns)) {
    return;
  }
  struct scratch* scratch = resume_call(thread, SCRATCH_EXIT);
  if (!scratch) {
    return;
  }
  if (config.counts_totals) {
    scratch->used = 0;
    if (!send_entry(scratch, thread, LANE_NONE, thread->entry_ns)) {
      count_lost();
      return;
    }
  } else {
    if (thread->missed_memory) {
      send_late_captures(scratch, thread);
    }
    scratch->result = result;
    run_rules(scratch, thread->abi, PHASE(PHOST_AT_ANY_EXIT) | (failed ? 0 : PHASE(PHOST_AT_EXIT)));
  }
  struct record* record = &scratch->exit.record;
  describe(record, thread, PHOST_EVENT_SYSCALL_EXIT, sizeof scratch->exit.detail);
  record->abi = thread->abi;
  record->time_ns = now_ns;
  scratch->exit.detail =
      (phost_syscall_exit){sizeof scratch->exit.detail, thread->entry_tid, result};
  /* If even the room kept for exits is gone, the call shows without a result. */
  send(record, size_with_payload(scratch, sizeof scratch->exit.detail));
}

SEC("raw_tp/sys_enter")
int on_entry(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = current_thread();
  if (thread) {
    const uint32_t number = context->args[1];
    if (state.phase == PHASE_HELD && number == config.exec_number) {
      state.phase = PHASE_EXECUTING;
    }
    thread->between_calls = 0;
    enter(thread, SCRATCH_ENTRY, context->args[0], number);
  }
  return 0;
}

SEC("raw_tp/sys_exit")
int on_exit(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = current_thread();
  if (!thread) {
    return 0;
  }
  /* A call that seccomp refuses has an exit and no entry. */
  if (thread->between_calls && config.pt_regs[0].refused_number) {
    uint64_t number;
    bpf_probe_read_kernel(&number, sizeof number,
                          (const char*)context->args[0] + config.pt_regs[0].refused_number);
    enter(thread, SCRATCH_EXIT, context->args[0], number);
  }
  thread->between_calls = 1;
  if (thread->plan != PLAN_UNWANTED) {
    end_call(thread, thread->abi ? (int32_t)context->args[1] : (int64_t)context->args[1]);
    thread->plan = PLAN_UNWANTED;
  }
  if (state.phase == PHASE_EXECUTING) {
    state.phase = PHASE_HELD; /* the exec failed */
  }
  return 0;
}

/* An exec's exit comes too late for a second try. This is the last moment with the old memory. */
static __always_inline int before_exec(void) {
  struct thread* thread = current_thread();
  if (thread && thread->plan != PLAN_UNWANTED && thread->missed_memory) {
    struct scratch* scratch = resume_call(thread, SCRATCH_EXEC);
    if (scratch) {
      send_late_captures(scratch, thread);
    }
  }
  return 0;
}

SEC("raw_tp/sched_prepare_exec")
int on_prepare_exec(void) { return before_exec(); }

/* For kernels before 6.10, which lack that tracepoint. */
SEC("kprobe/begin_new_exec")
int on_begin_exec(void) { return before_exec(); }

#endif
