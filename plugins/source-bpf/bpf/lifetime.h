/* The programs that follow threads through forks, execs, signals and exits. */
#ifndef PHOST_BPF_LIFETIME_H
#define PHOST_BPF_LIFETIME_H

#include "stacks.h"

#define CLONE_THREAD_FLAG 0x10000
#define KILL_SIGNAL 9

/* How the kernel's siginfo begins on 64-bit machines. */
struct signal_info {
  int32_t number;
  int32_t error;
  int32_t code;
  int32_t padding;
  union {
    struct {
      int32_t pid;
      uint32_t uid;
      int32_t status;
      uint64_t user_ticks;
      uint64_t system_ticks;
    };
    uint64_t address;
  };
};

SEC("raw_tp/task_newtask")
int on_new_task(struct bpf_raw_tracepoint_args* context) {
  const bool follows =
      context->args[1] & CLONE_THREAD_FLAG ? config.follows_threads : config.follows_processes;
  if (follows && current_thread()) {
    follow(context->args[0]);
  }
  return 0;
}

SEC("raw_tp/sched_process_exec")
int on_exec(void) {
  struct thread* thread = current_thread();
  if (thread) {
    identify(&thread->pid, &thread->tid);
    thread->interrupted_sp = 0;
    thread->missed_memory = 0;
    if (state.phase != PHASE_RUNNING) {
      state.phase = PHASE_RUNNING;
    }
  }
  return 0;
}

/* The address of the siginfo for a signal in a struct sigpending, or 0. */
static __always_inline uint64_t find_pending(uint64_t list, int32_t number) {
  uint64_t entry = list;
  for (int i = 0; i < 8; ++i) {
    /* Both the list's head and its entries begin with the pointer to the next. */
    bpf_probe_read_kernel(&entry, sizeof entry, (const void*)entry);
    if (entry == list) {
      break;
    }
    if (READ(int32_t, entry, sigqueue, info) == number) {
      return entry + OFFSET(sigqueue, info);
    }
  }
  return 0;
}

/* The kernel turns a signal that kills without a core into a bare SIGKILL for each thread, and
 * leaves the signal itself in its queue. */
static __always_inline uint64_t find_fatal_signal(const struct thread* thread) {
  const uint64_t task = bpf_get_current_task();
  const uint64_t signal = READ(uint64_t, task, task_struct, signal);
  const int32_t number = READ(int32_t, signal, signal_struct, group_exit_code) & 0x7f;
  if (number == 0 || number == KILL_SIGNAL) {
    return 0;
  }
  const uint64_t own = find_pending(task + OFFSET(task_struct, pending), number);
  return own || thread->tid != thread->pid
             ? own
             : find_pending(signal + OFFSET(signal_struct, shared_pending), number);
}

SEC("raw_tp/signal_deliver")
int on_signal(struct bpf_raw_tracepoint_args* context) {
  struct thread* thread = current_thread();
  if (!thread || state.phase != PHASE_RUNNING) {
    return 0;
  }
  if (config.has_btf && (config.syscall_stacks || config.sample_stacks)) {
    note_interrupted_stack(thread);
  }
  uint64_t address = context->args[1];
  if (!config.sends_signals || !in_scope()) {
    return 0;
  }
  if (!address && config.has_btf) {
    address = find_fatal_signal(thread);
  }
  struct signal_info info;
  if (bpf_probe_read_kernel(&info, sizeof info, (const void*)address)) {
    return 0;
  }
  struct {
    struct record record;
    phost_signal detail;
  } out = {.detail = {sizeof out.detail, info.number, info.code, info.pid, info.uid, info.status,
                      info.address, info.user_ticks, info.system_ticks}};
  describe(&out.record, thread, PHOST_EVENT_SIGNAL, sizeof out.detail);
  send_now_or_lose(&out.record, sizeof out);
  return 0;
}

SEC("raw_tp/sched_process_exit")
int on_thread_end(void) {
  struct thread* thread = current_thread();
  if (!thread) {
    return 0;
  }
  const uint64_t task = bpf_get_current_task();
  const bool last = config.has_btf &&
                    !READ(int32_t, READ(uint64_t, task, task_struct, signal), signal_struct, live);
  if (config.has_btf && config.sends_status && state.phase == PHASE_RUNNING && in_scope()) {
    struct {
      struct record record;
      phost_status_change detail;
    } out = {.detail = {sizeof out.detail, READ(int32_t, task, task_struct, exit_code), last}};
    describe(&out.record, thread, PHOST_EVENT_STATUS, sizeof out.detail);
    send_now_or_lose(&out.record, sizeof out);
  }
  /* Another process may get these ids next. */
  if (config.target_kind == PHOST_TARGET_ATTACH && (last || thread->tid != thread->pid)) {
    bpf_map_delete_elem(&ids, last ? &thread->pid : &thread->tid);
  }
  bpf_map_delete_elem(&threads, &task);
  return 0;
}

#endif
