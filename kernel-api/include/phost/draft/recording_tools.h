/* Work on recordings other than replaying them. A path of "-" is standard input or output. */
#ifndef PHOST_DRAFT_RECORDING_TOOLS_H
#define PHOST_DRAFT_RECORDING_TOOLS_H

#include "../plugin.h"

#define PHOST_RECORDING_TOOLS_ID "phost.draft.recording-tools/1"

/* Takes lines of untrusted text, each without a newline and valid during the call only. */
typedef struct phost_lines {
  void (*put)(struct phost_lines* lines, const char* line);
} phost_lines;

enum {
  PHOST_DESCRIBE_HEADER = 1, /* the same lines as phost_source_info.description */
  PHOST_DESCRIBE_STATS = 2,  /* how many records there are of each kind and event */
  PHOST_DESCRIBE_EVENTS = 3,
  PHOST_DESCRIBE_EVENT_ATTRIBUTES = 4,
  PHOST_DESCRIBE_BUILD_IDS = 5, /* or the build-id of an ELF file */
  PHOST_DESCRIBE_HIT_BUILD_IDS = 6,
  PHOST_DESCRIBE_KERNEL_BUILD_ID = 7, /* of the running kernel; `path` is not read */
  PHOST_DESCRIBE_EVENT_GROUPS = 8
};

enum {
  PHOST_INJECT_NOTHING = 0,
  PHOST_INJECT_HIT_BUILD_IDS = 1, /* of the objects that samples touch */
  PHOST_INJECT_ALL_BUILD_IDS = 2
};

enum {
  PHOST_CACHE_LIST = 1,
  PHOST_CACHE_ADD = 2,    /* the ELF file at `path` */
  PHOST_CACHE_REMOVE = 3, /* the build that is at `path` now */
  PHOST_CACHE_PURGE = 4,  /* every build that came from `path` */
  PHOST_CACHE_PURGE_ALL = 5,
  PHOST_CACHE_MISSING = 6 /* lists the build-ids of the recording at `path` that are not cached */
};

/* A cut or corrupt recording gives what can be read, and then fails. */
typedef struct phost_recording_tools {
  uint32_t size;
  uint32_t reserved;
  phost_status (*describe)(const phost_host* host, const char* path, uint32_t topic,
                           phost_lines* out, phost_error* error);
  /* Copies a recording, adding the build-ids of this machine's files. */
  phost_status (*inject)(const phost_host* host, const char* input, const char* output,
                         uint32_t what, phost_error* error);
  /* Works on the build-id cache. */
  phost_status (*cache)(const phost_host* host, uint32_t action, const char* path, phost_lines* out,
                        phost_error* error);
} phost_recording_tools;

#endif
