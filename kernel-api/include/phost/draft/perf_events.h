/* perf's event syntax, and opening what it names. */
#ifndef PHOST_DRAFT_PERF_EVENTS_H
#define PHOST_DRAFT_PERF_EVENTS_H

#include "../arch.h"
#include "../plugin.h"
#include "event.h"
#include "target.h"

#define PHOST_PERF_EVENTS_ID "phost.draft.perf-events/1"

/* Fields for a type's attr to name, which a recording then keeps. */
enum {
  PHOST_SPEC_CPU = 1,
  PHOST_SPEC_ADDRESS = 2,
  PHOST_SPEC_PERIOD = 4 /* only for a period of 1, whose samples the host will weigh itself */
};

/* One -e option, and the options that apply to it. Its own terms override them. */
typedef struct phost_event_spec {
  uint32_t size;
  uint32_t flags;
  const char* text;           /* events separated by commas; null for the default profiling event */
  const char* filter;         /* a tracepoint filter, or null */
  const char* branch_filter;  /* as for -j, or null for no branch records */
  uint64_t frequency;         /* samples a second of a counter, or 0 */
  uint64_t period;            /* events a sample, or 0 */
  const phost_target* target; /* null to resolve names only, and try nothing */
} phost_event_spec;

/* Set-up only. Types and descriptors live until the instance closes. */
typedef struct phost_perf_events {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Resolves names, globs and probes, and settles what this machine and user can open. The array
   * lives until the next call. */
  phost_status (*parse)(void* instance, const phost_event_spec* spec,
                        const phost_event_type* const** types, uint64_t* count, phost_error* error);
  /* Opens a parsed type for a target with a BPF program that takes its samples, and enables it,
   * for a workload from its exec on. A probe can fire outside the target, so the program filters.
   * `cookie` is what bpf_get_attach_cookie returns to the program; but the kernel gives 0 in
   * threads that inherited a counter. The type is opened outside its group. */
  phost_status (*attach_program)(const phost_event_type* type, const phost_target* target,
                                 int32_t program_fd, uint64_t cookie, phost_error* error);
  /* Closes what attach_program opened for a type. A probe's program can run a little longer. */
  void (*detach_program)(const phost_event_type* type);
  void (*close)(void* instance);
} phost_perf_events;

#endif
