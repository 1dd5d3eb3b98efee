/* Dividing the counts of whole processors among cgroups. */
#ifndef PHOST_DRAFT_CGROUP_COUNTERS_H
#define PHOST_DRAFT_CGROUP_COUNTERS_H

#include "../plugin.h"

#define PHOST_CGROUP_COUNTERS_ID "phost.draft.cgroup-counters/1"

/* A perf event that counts all tasks on one processor, and has not been enabled yet. */
typedef struct phost_cpu_event {
  int32_t fd;
  int32_t cpu;
} phost_cpu_event;

typedef struct phost_raw_count {
  uint64_t value;
  uint64_t enabled_ns;
  uint64_t running_ns;
} phost_raw_count;

/* One thread at a time. */
typedef struct phost_cgroup_counters {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Once for an instance. A cgroup is given by its folder, and includes those below it. */
  phost_status (*watch)(void* instance, const phost_cpu_event* events, uint64_t event_count,
                        const char* const* cgroups, uint64_t cgroup_count, phost_error* error);
  /* The totals so far: each event's for the first cgroup, then for the second, and so on. */
  phost_status (*read)(void* instance, phost_raw_count* totals, phost_error* error);
  void (*close)(void* instance);
} phost_cgroup_counters;

#endif
