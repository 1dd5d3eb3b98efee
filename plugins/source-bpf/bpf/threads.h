/* Which threads are traced, and what is kept for each. */
#ifndef PHOST_BPF_THREADS_H
#define PHOST_BPF_THREADS_H

#include "kernel.h"

enum { POSITION_UNKNOWN, POSITION_IN_CALL, POSITION_BETWEEN_CALLS };

struct thread {
  int32_t pid; /* in phost's namespace; 0 until it is looked up */
  int32_t tid;
  uint64_t interrupted_sp; /* where the last signal found the thread on its own stack */

  /* The call in progress. */
  uint64_t arguments[6];
  uint64_t entry_ns;
  uint32_t number;
  int32_t entry_tid;
  uint16_t plan; /* PLAN_UNWANTED if its exit is not awaited */
  uint8_t abi;
  uint8_t moment;
  uint8_t entry_is_sent;
  uint8_t missed_memory;
  uint8_t position;
};

/* Keyed by the task's address, which neither an exec nor a reused id changes. */
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 1 << 17);
  __type(key, uint64_t);
  __type(value, struct thread);
} threads SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, int32_t);
  __type(value, uint32_t);
} ids SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
  __uint(max_entries, 1);
  __type(key, uint32_t);
  __type(value, uint32_t);
} cgroup SEC(".maps");

static const struct thread new_thread;

/* A task's id in phost's PID namespace, or 0 if it is outside. */
static __always_inline int id_in_namespace(uint64_t task) {
  const uint64_t pid = READ(uint64_t, task, task_struct, thread_pid);
  const uint32_t deepest = READ(uint32_t, pid, pid, level);
  for (uint32_t level = 0; level <= 32 && level <= deepest; ++level) {
    struct {
      int32_t number;
      uint64_t space;
    } upid;
    bpf_probe_read_kernel(&upid, sizeof upid,
                          (const char*)pid + OFFSET(pid, numbers) + level * sizeof upid);
    if (READ(uint32_t, upid.space + OFFSET(pid_namespace, ns), ns_common, inum) ==
        config.pid_namespace_inode) {
      return upid.number;
    }
  }
  return 0;
}

static __always_inline void identify(int32_t* pid, int32_t* tid) {
  if (!config.pid_namespace_inode) {
    const uint64_t both = bpf_get_current_pid_tgid();
    *pid = (int32_t)(both >> 32);
    *tid = (int32_t)both;
  } else if (config.has_btf) {
    const uint64_t task = bpf_get_current_task();
    *pid = id_in_namespace(READ(uint64_t, task, task_struct, group_leader));
    *tid = id_in_namespace(task);
  } else {
    struct bpf_pidns_info info;
    bpf_get_ns_current_pid_tgid(config.pid_namespace_device, config.pid_namespace_inode, &info,
                                sizeof info);
    *pid = (int32_t)info.tgid;
    *tid = (int32_t)info.pid;
  }
}

static __always_inline uint32_t roles_of(int32_t id) {
  const uint32_t* roles = bpf_map_lookup_elem(&ids, &id);
  return roles ? *roles : 0;
}

static __always_inline void follow(uint64_t task) {
  if (bpf_map_update_elem(&threads, &task, &new_thread, BPF_ANY)) {
    __sync_fetch_and_add(&state.unfollowed, 1);
  }
}

/* Follows the current thread if the target names it. */
static __always_inline int adopt(void) {
  int32_t pid;
  int32_t tid;
  identify(&pid, &tid);
  const uint32_t process = roles_of(pid);
  if (pid == 0 || (process & ID_EXCLUDED) ||
      !(config.target_kind == PHOST_TARGET_SYSTEM || (process & ID_PROCESS) ||
        (roles_of(tid) & ID_THREAD))) {
    return 0;
  }
  follow(bpf_get_current_task());
  if (config.target_kind == PHOST_TARGET_WORKLOAD) {
    state.adopts = 0;
  }
  return 1;
}

/* The current thread, if it is traced. */
static __always_inline struct thread* current_thread(void) {
  const uint64_t task = bpf_get_current_task();
  struct thread* thread = bpf_map_lookup_elem(&threads, &task);
  if (!thread && state.adopts && adopt()) {
    thread = bpf_map_lookup_elem(&threads, &task);
  }
  if (thread && !thread->pid) {
    identify(&thread->pid, &thread->tid);
  }
  return thread;
}

/* The filters that a traced thread can pass at one moment and fail at the next. */
static __always_inline bool in_scope(void) {
  return !state.stopped &&
         (!config.filters_cpus || tables.cpus[bpf_get_smp_processor_id() % MAX_CPUS]) &&
         (config.uid < 0 || (uint32_t)bpf_get_current_uid_gid() == config.uid) &&
         (!config.filters_cgroup || bpf_current_task_under_cgroup(&cgroup, 0) == 1);
}

#endif
