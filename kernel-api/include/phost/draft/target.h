/* Whose events are wanted. */
#ifndef PHOST_DRAFT_TARGET_H
#define PHOST_DRAFT_TARGET_H

#include "../base.h"

typedef struct phost_ids {
  const int32_t* ids;
  uint64_t count;
} phost_ids;

enum {
  /* `pids` is one child of phost that waits before its exec. Its events start with that exec. */
  PHOST_TARGET_WORKLOAD = 1,
  PHOST_TARGET_ATTACH = 2, /* all threads of `pids`, and the threads `tids` */
  PHOST_TARGET_SYSTEM = 3
};

typedef struct phost_target {
  uint32_t size;
  uint32_t kind;
  phost_ids pids;
  phost_ids tids;
  phost_ids cpus;          /* only on these, if there are any */
  phost_ids excluded_pids; /* never these processes */
  const char* cgroup;      /* only in this cgroup's directory or below it; or null */
  const char* program;     /* the executable of the workload or first process; or null */
  int64_t uid;             /* only this real user, or -1 */
  uint32_t inherit;        /* 1 to follow new child processes */
  /* How long to spend on reading one running process's mappings. */
  uint32_t proc_map_timeout_ms;
  /* Null unless the target is a workload. Until its exec, lets phost's other children trace it
   * where Yama allows only ancestors. If `filter` is not empty, it is an array of struct
   * sock_filter that the workload tries to install for seccomp just before its exec. The last
   * call counts. Set-up only. */
  void (*prepare_ptrace)(const struct phost_target* target, phost_bytes filter);
  void* context; /* the host's own */
} phost_target;

#endif
