/* The kernel's function tracers. Their events come through phost.draft.source/1, as samples of a
 * type of the kind PHOST_TYPE_FUNCTIONS. Such a type has no attr, and its context is a
 * phost_function_request. A sample's ip is the function, and its payload a phost_function_record.
 * The kernel tells only the thread, so an event's pid is its tid. */
#ifndef PHOST_DRAFT_FUNCTION_TRACER_H
#define PHOST_DRAFT_FUNCTION_TRACER_H

#include "recording_tools.h"

#define PHOST_FUNCTION_TRACER_ID "phost.draft.function-tracer/1"

enum { PHOST_TYPE_FUNCTIONS = 256 };

/* Functions by name or glob, in the syntax of the kernel's set_ftrace_filter. */
typedef struct phost_patterns {
  const char* const* patterns;
  uint64_t count;
} phost_patterns;

enum {
  PHOST_FUNCTIONS_GRAPH = 1,         /* ENTRY and RETURN records, in place of CALL */
  PHOST_FUNCTIONS_STACKS = 2,        /* a STACK after each CALL */
  PHOST_FUNCTIONS_NO_SLEEP_TIME = 4, /* durations leave out the time off the processor */
  PHOST_FUNCTIONS_NO_INTERRUPTS = 8, /* a graph leaves out interrupt handlers */
  PHOST_FUNCTIONS_STATE = 16,        /* records have their `state` */
  /* Only RETURN records, whose `comm` may be out of date. That makes start-up quicker too. */
  PHOST_FUNCTIONS_DURATIONS_ONLY = 32
};

typedef struct phost_function_request {
  uint32_t size;
  uint32_t flags;
  phost_patterns only; /* if there are any */
  phost_patterns never;
  phost_patterns graph_only; /* these and all that they call */
  phost_patterns graph_never;
  uint32_t max_depth;    /* of a graph, or 0 */
  uint32_t threshold_us; /* if not 0, a graph has only the RETURNs of calls that last this long */
} phost_function_request;

enum {
  PHOST_FUNCTION_CALL = 1,  /* the kernel chain holds the function and its caller */
  PHOST_FUNCTION_STACK = 2, /* the kernel chain is the whole stack */
  PHOST_FUNCTION_ENTRY = 3,
  PHOST_FUNCTION_RETURN = 4
};

typedef struct phost_function_record {
  uint32_t kind;
  uint32_t depth;
  uint64_t duration_ns; /* of a RETURN */
  char state[8];        /* interrupts and preemption, in ftrace's letters such as "d.h1." */
} phost_function_record;

typedef struct phost_function_tracer {
  uint32_t size;
  uint32_t reserved;
  /* Lists the functions that can be traced and match a glob. */
  phost_status (*list)(const phost_host* host, const char* glob, phost_lines* out,
                       phost_error* error);
} phost_function_tracer;

#endif
