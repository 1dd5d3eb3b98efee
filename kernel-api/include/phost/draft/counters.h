/* Counting events rather than sampling them. */
#ifndef PHOST_DRAFT_COUNTERS_H
#define PHOST_DRAFT_COUNTERS_H

#include "../plugin.h"
#include "target.h"

#define PHOST_COUNTERS_ID "phost.draft.counters/1"

enum {
  /* It has one reading, which holds for every processor: a sensor's, or the time that has passed.
   */
  PHOST_COUNTER_GLOBAL = 1,
  /* A reading is its present value, such as a temperature, so readings do not add up. */
  PHOST_COUNTER_LEVEL = 2
};

/* Lives until its instance closes. */
typedef struct phost_counter {
  uint32_t size;
  uint32_t flags;
  const char* name; /* `prepare` changes it if only user space may be counted */
  const char* unit; /* or "" */
  double scale;     /* turns a reading's value into that unit */
} phost_counter;

enum {
  PHOST_COUNTED = 0,
  PHOST_COUNT_NEVER_RAN = 1,    /* the machine has the event, but it was never being counted */
  PHOST_COUNT_UNSUPPORTED = 2,  /* the machine does not have it */
  PHOST_COUNT_NOT_PERMITTED = 3 /* it takes more privilege */
};

/* How counts are divided. */
enum {
  PHOST_BY_NOTHING = 0,
  PHOST_BY_CPU = 1,
  PHOST_BY_CORE = 2,
  PHOST_BY_DIE = 3,
  PHOST_BY_SOCKET = 4,
  PHOST_BY_NODE = 5,
  PHOST_BY_THREAD = 6
};

/* Lives until the next `prepare`. */
typedef struct phost_count_part {
  const char* name; /* in perf's words, such as "CPU3", "S0-D0-C1" or "make-1234" */
  uint64_t members; /* processors, or 1 for a thread */
} phost_count_part;

typedef struct phost_reading {
  const phost_counter* counter;
  const char* cgroup;           /* its name, or "" */
  const phost_count_part* part; /* or null for the sum of all */
  uint32_t state;
  uint32_t reserved;
  double value;
  uint64_t enabled_ns;
  uint64_t running_ns; /* less than enabled_ns if the counter took turns with others */
} phost_reading;

typedef struct phost_readings {
  const phost_reading* readings;
  uint64_t count;
  uint64_t elapsed_ns; /* since `enable` */
} phost_readings;

enum {
  PHOST_COUNTING_UNSCALED = 2,    /* no estimate for the time in which a counter waited its turn */
  PHOST_COUNTING_DELAYED = 4,     /* a workload is counted from `enable`, not from its exec */
  PHOST_COUNTING_EACH_CGROUP = 8, /* every counter in each cgroup, whose names may be patterns */
  PHOST_COUNTING_SHARED = 16      /* the cgroups share one set of counters */
};

typedef struct phost_counting {
  uint32_t size;
  uint32_t flags;
  const phost_target* target; /* must live until the last `read` */
  /* Names between commas, or "". One name is for all counters, and several are for one each. */
  const char* cgroups;
  const char* cgroup_root; /* the folder that they are below */
  uint32_t division;
  uint32_t reserved;
} phost_counting;

/* One thread at a time. An array lives until the next call. */
typedef struct phost_counters {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Resolves a list of events in perf's syntax. `filter` is for its tracepoints, or "". */
  phost_status (*add)(void* instance, const char* events, const char* filter,
                      const phost_counter* const** added, uint64_t* count, phost_error* error);
  /* Opens every counter for a run, and ends any earlier run. A counter that cannot be opened says
   * so in its readings; but it is a failure if permission is lacking and no counter works. */
  phost_status (*prepare)(void* instance, const phost_counting* counting, phost_error* error);
  phost_status (*enable)(void* instance, phost_error* error);
  /* What has been counted since the last call, ordered by cgroup, counter and part. A
   * workload that has ended is not reaped yet. */
  phost_status (*read)(void* instance, phost_readings* readings, phost_error* error);
  /* A fact of the machine or the target, such as "num_cpus". */
  phost_status (*constant)(void* instance, const char* name, const phost_target* target,
                           double* value, phost_error* error);
  void (*close)(void* instance);
} phost_counters;

#endif
