/* A source of events. The host opens several at once and merges them by time. */
#ifndef PHOST_DRAFT_SOURCE_H
#define PHOST_DRAFT_SOURCE_H

#include "../capture.h"
#include "../plugin.h"
#include "../stack.h"
#include "arch_plugin.h"
#include "event.h"
#include "target.h"

#define PHOST_SOURCE_ID "phost.draft.source/1"

/* What a source can deliver, and what a request asks of it. */
enum {
  PHOST_FEED_SYSCALLS = 1,
  PHOST_FEED_TOTALS = 2,    /* SYSCALL_TOTALS once stopped, in place of entries and exits */
  PHOST_FEED_SIGNALS = 4,   /* SIGNAL */
  PHOST_FEED_STATUS = 8,    /* STATUS */
  PHOST_FEED_MAPPINGS = 16, /* MAPPING, COMM, EXEC, FORK and GONE, with the state at the start */
  PHOST_FEED_SWITCHES = 32,
  PHOST_FEED_RECORDING = 64 /* whatever the file at `path` holds */
};

/* What to capture for the calls of one syscall for which the selectors hold. */
typedef struct phost_syscall_plan {
  const phost_abi* abi;
  phost_selector selectors[PHOST_MAX_SELECTORS];
  const phost_capture_rule* rules;
  uint32_t rule_count;
  uint32_t number;
} phost_syscall_plan;

typedef struct phost_sample_request {
  const phost_event_type* type;
  phost_stack_request stack;
} phost_sample_request;

/* Valid, with all that it points to, until the instance closes. */
typedef struct phost_source_request {
  uint32_t size;
  uint32_t feeds;
  const phost_abi* abi; /* the running kernel's; null for a recording */
  const phost_target* target;
  const char* path; /* of a recording; "-" is standard input */
  /* Plans of one syscall are adjacent, and the first whose selectors hold is used. The last has
   * none. A syscall with no plan is not wanted, unless... */
  const phost_syscall_plan* plans;
  uint32_t plan_count;
  uint32_t unknown_syscalls;         /* ...this is 1 and its ABI has no name for it */
  phost_stack_request syscall_stack; /* for entries */
  const phost_sample_request* samples;
  uint64_t sample_count;
  uint64_t buffer_bytes; /* the size of the kernel's buffer; 0 lets the source choose */
} phost_source_request;

typedef struct phost_batch {
  uint32_t size;
  uint32_t finished;                /* 1 if no batch will follow */
  const phost_event* const* events; /* in order of time */
  uint64_t count;
  /* Later batches hold only events from this time on. For a live source that has emptied its
   * buffers, it is the clock as read before it looked at them. */
  uint64_t horizon_ns;
} phost_batch;

/* Everything about a source that is known once it is open. Valid until it closes. */
typedef struct phost_source_info {
  uint32_t size;
  /* Readable when `read` should be called without delay, or -1. */
  int32_t wake_fd;
  const phost_abi* abi; /* of the kernel that the events come from; null if no plugin knows it */
  const phost_event_type* const* types; /* of its samples */
  uint64_t type_count;
  /* Where and how a recording was made: lines of untrusted text that end with null. Or null. */
  const char* const* description;
} phost_source_info;

/* Every call for one instance comes from the draining thread, which also starts the workload. */
typedef struct phost_source {
  uint32_t size;
  uint32_t feeds;
  int32_t priority; /* the host tries sources from the highest down */
  /* 1 if traced threads stand still until `read` is called, so that it must do the waiting. */
  uint32_t stops_threads;
  /* Whether it could deliver these samples. May be null, for none. */
  int32_t (*accepts)(const phost_sample_request* request);
  /* Events flow from here on. */
  phost_status (*open)(const phost_host* host, const phost_source_request* request, void** instance,
                       phost_source_info* info, phost_error* error);
  /* Gives the next events, which stay valid until the next `read`. If there are none it may wait,
   * for `wait_ms` at most or until a signal arrives. The batch is ignored on failure. */
  phost_status (*read)(void* instance, uint32_t wait_ms, phost_batch* batch, phost_error* error);
  /* Makes no more events, and lets go of traced threads. `read` delivers the rest and finishes. */
  void (*stop)(void* instance);
  void (*close)(void* instance);
} phost_source;

#endif
