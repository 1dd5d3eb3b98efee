/* perf's probe definitions: looking them up, and keeping them in the kernel. */
#ifndef PHOST_DRAFT_PROBES_H
#define PHOST_DRAFT_PROBES_H

#include "recording_tools.h"

#define PHOST_PROBES_ID "phost.draft.probes/1"

/* Each names what its words are. */
enum {
  PHOST_PROBE_ADD = 1,       /* definitions; all are added, or none */
  PHOST_PROBE_TRANSLATE = 2, /* definitions, to show in the kernel's syntax */
  PHOST_PROBE_DELETE = 3,    /* filters of [GROUP:]EVENT */
  PHOST_PROBE_LIST = 4,      /* the same; "" passes all */
  PHOST_PROBE_FUNCTIONS = 5, /* filters of names; "" for the default */
  PHOST_PROBE_LINES = 6,     /* ranges of source lines */
  PHOST_PROBE_VARIABLES = 7, /* probe points */
  PHOST_PROBE_KALLSYMS = 8   /* names of kernel symbols */
};

enum {
  PHOST_PROBE_DRY_RUN = 1,
  PHOST_PROBE_FORCE = 2, /* number a name that is taken, and allow a harmful place */
  PHOST_PROBE_NO_INLINES = 4,
  PHOST_PROBE_EXTERNS = 8,       /* show global variables too */
  PHOST_PROBE_AS_TRACEPOINT = 16 /* for `prepare`: one that threads can inherit */
};

/* Any string may be null. */
typedef struct phost_probe_options {
  uint32_t size;
  uint32_t flags;
  /* A path, or a short name such as "libc" for `program` itself or a library that it or the system
   * has. Null for the kernel. */
  const char* object;
  const char* program;
  const char* module;
  const char* vmlinux;
  const char* source_folder;
  uint32_t most_sites; /* of one definition; 0 for the default */
  uint32_t reserved;
} phost_probe_options;

/* A file and an offset in it, or a kernel symbol and an offset from it. */
typedef struct phost_probe_site {
  const char* name;
  uint64_t offset;
} phost_probe_site;

/* Either sites for a probe PMU, or a tracepoint. Lives until the next call. */
typedef struct phost_prepared_probe {
  uint32_t size;
  uint32_t at_return;
  const char* group; /* what PHOST_PROBE_ADD would call it */
  const char* event;
  const char* tracepoint_group; /* in which `event` is a tracepoint, or null */
  const phost_probe_site* sites;
  uint64_t site_count;
} phost_prepared_probe;

/* Set-up only. */
typedef struct phost_probes {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  phost_status (*run)(void* instance, uint32_t action, const phost_probe_options* options,
                      const char* const* words, uint64_t count, phost_lines* out,
                      phost_error* error);
  /* Readies a definition for this run only. One that fetches values or has a semaphore becomes a
   * tracepoint, which lasts until the instance closes. */
  phost_status (*prepare)(void* instance, const phost_probe_options* options,
                          const char* definition, phost_prepared_probe* out, phost_error* error);
  /* Call it after closing the perf events of its tracepoints. */
  void (*close)(void* instance);
} phost_probes;

#endif
