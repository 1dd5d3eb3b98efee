/* What the program and its loader agree on. */
#ifndef PHOST_CGROUPS_SHARED_H
#define PHOST_CGROUPS_SHARED_H

#include <linux/types.h>

/* How far below the root a cgroup may be. */
enum { MAX_CGROUP_DEPTH = 64 };

struct total_key {
  __u64 cgroup;
  __u64 event; /* its position among the events of one processor */
};

#endif
