/* Export formats: named events in, one file out. The implementation's name is the FORMAT of
 * `phost data convert --to FORMAT`.
 *
 * Types, threads, sites and stacks are interned. Each is constant, lives until `close`, and has an
 * `id` that is unique among its kind and counts up from 0, with gaps. So an exporter keeps arrays
 * indexed by id, and looks at a name once however many events carry it.
 *
 * All text is UTF-8 without control characters, since the host writes other bytes as \xNN. It is
 * still untrusted, and an exporter escapes whatever has a meaning in its own format. Text that is
 * unknown is empty, never null.
 */
#ifndef PHOST_EXPORT_H
#define PHOST_EXPORT_H

#include "plugin.h"
#include "stack.h"

#define PHOST_EXPORT_ID "phost.export/1"

enum { PHOST_UNIT_COUNT = 0, PHOST_UNIT_NANOSECONDS = 1 };

/* What is measured. Only the weights of one type add up. */
typedef struct phost_export_type {
  uint32_t size;
  uint32_t id;
  const char* name; /* such as "task-clock:u"; all syscalls have the type "syscalls" */
  uint32_t unit;    /* of a weight */
  uint32_t reserved;
} phost_export_type;

/* A thread under one name. It comes again with a new id when it is renamed. */
typedef struct phost_export_thread {
  uint32_t size;
  uint32_t id;
  int32_t pid;
  int32_t tid;
  const char* comm;
} phost_export_thread;

typedef struct phost_export_frame {
  const char* function; /* never empty: code without a symbol is named as in "[libz.so.1]" */
  const char* file;
  uint32_t line;    /* or 0 */
  uint32_t inlined; /* 1 for all but the last frame of a site */
} phost_export_frame;

enum { PHOST_SITE_KERNEL = 1 };

/* One place in the code: a function, and the calls that were inlined there. */
typedef struct phost_export_site {
  uint32_t size;
  uint32_t id;
  const phost_export_frame* frames; /* innermost first */
  uint32_t frame_count;             /* at least 1 */
  uint32_t flags;
  const char* object; /* its path */
  uint64_t offset;    /* in the object's file; an address if there is no file */
  phost_build_id build_id;
} phost_export_site;

/* A stack is its innermost site and the stack of its caller, so all stacks form one tree. */
typedef struct phost_export_stack {
  uint32_t size;
  uint32_t id;
  const phost_export_site* site;
  const struct phost_export_stack* caller; /* or null */
} phost_export_stack;

/* Pass over kinds that you do not know. A syscall or a wait has its duration as its weight, and is
 * delivered when it ends, and so after events that began later. */
enum {
  PHOST_EXPORT_SAMPLE = 1,  /* of a counter, tracepoint or probe; its weight is its period */
  PHOST_EXPORT_SYSCALL = 2, /* its innermost site has the syscall's name */
  PHOST_EXPORT_WAIT = 3,    /* the thread was off the processor */
  PHOST_EXPORT_LOST = 4,    /* its weight is how many events were lost; no type, thread or stack */
  /* In a comparison, a sample of the earlier recording. These come last, with the last time. */
  PHOST_EXPORT_BASELINE = 5
};

typedef struct phost_export_event {
  uint32_t size;
  uint32_t kind;
  uint64_t time_ns;
  uint64_t duration_ns; /* how long it stands for, from its time on; 0 for an instant */
  uint64_t weight;
  const phost_export_type* type;
  const phost_export_thread* thread;
  const phost_export_stack* stack; /* one site at least */
  const char* details;             /* arguments and result, or a tracepoint's fields */
  uint32_t stack_end;              /* a PHOST_STACK_* */
  int32_t cpu;                     /* or -1 */
} phost_export_event;

enum { PHOST_EXPORT_COMPARISON = 1 /* of two recordings */ };

/* Where the export goes. Valid until `close`. */
typedef struct phost_export_output phost_export_output;
struct phost_export_output {
  uint32_t size;
  uint32_t flags;
  const char* title; /* what was recorded */
  /* Appends bytes. The host buffers them, and reports a failure after the exporter returns. */
  void (*write)(phost_export_output* output, const void* data, uint64_t length);
};

/* What costs time to find, and so is left empty unless the exporter needs it. */
enum { PHOST_EXPORT_NEEDS_LINES = 1, PHOST_EXPORT_NEEDS_DETAILS = 2 };

/* An instance is used by one thread at a time. After a failure, only `close` is called. No
 * pointer here may be null. */
typedef struct phost_export {
  uint32_t size;
  uint32_t needs;
  const char* extension; /* of the default file name, such as "html" */
  phost_status (*open)(const phost_host* host, phost_export_output* output, void** instance,
                       phost_error* error);
  /* Takes the next events, in order of time. They and their details live during this call. */
  phost_status (*add)(void* instance, const phost_export_event* const* events, uint64_t count,
                      phost_error* error);
  /* No events follow: writes whatever remains. */
  phost_status (*finish)(void* instance, phost_error* error);
  void (*close)(void* instance);
} phost_export;

#endif
