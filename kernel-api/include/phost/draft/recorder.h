/* Writing events to a recording that perf reads, and that the "file" source gives back. */
#ifndef PHOST_DRAFT_RECORDER_H
#define PHOST_DRAFT_RECORDER_H

#include "source.h"

#define PHOST_RECORDER_ID "phost.draft.recorder/1"

enum { PHOST_RECORD_NO_CACHE = 1 /* leave the build-id cache alone */ };

/* Valid, with all that it points to, until the instance closes. */
typedef struct phost_recorder_options {
  uint32_t size;
  uint32_t feeds; /* PHOST_FEED_SYSCALLS makes room for entries and exits */
  /* A new file of mode 0600; a previous recording is kept as PATH.old. "-" is standard output,
   * which `open` duplicates. That, and any other pipe or device, gets perf's pipe mode. */
  const char* path;
  const phost_abi* abi;            /* the running kernel's */
  const char* const* command_line; /* ends with null; may be null */
  /* Every type that a sample may have, with the stack that its source was asked for. */
  const phost_sample_request* samples;
  uint64_t sample_count;
  phost_stack_request syscall_stack;
  /* 1 to store registers and stack copies in place of frames. Branch records always stay raw. */
  uint32_t raw_stacks;
  int32_t compression_level; /* zstd's, from 1 to 22; 0 for none */
  uint32_t flags;
  uint32_t reserved;
} phost_recorder_options;

typedef struct phost_recorder_totals {
  uint32_t size;
  uint32_t reserved;
  uint64_t samples; /* a syscall's entry and its exit count as one each */
  uint64_t bytes;
} phost_recorder_totals;

/* An instance is used by one thread at a time. After a failure, only `close` may be called. */
typedef struct phost_recorder {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, const phost_recorder_options* options,
                       void** instance, phost_error* error);
  /* Takes events of every kind, in order of time. `frames` is the event's stack, kernel frames
   * first, and `end` says why it ends. A sample without a stack passes the one frame of its `ip`,
   * with PHOST_STACK_NONE. `event->stack` is read only for raw stacks and branch records.
   * A MAPPING passes one frame that names its object.
   * The objects of samples' frames get their build-ids recorded, and enter the build-id cache. */
  phost_status (*write)(void* instance, const phost_event* event, const phost_frame* frames,
                        uint32_t frame_count, uint32_t end, phost_error* error);
  /* Writes out what is buffered. Call it when idle, so that a killed run loses little. */
  phost_status (*flush)(void* instance, phost_error* error);
  /* Without what is still buffered. */
  uint64_t (*written_bytes)(void* instance);
  /* Completes the file. One that is closed unfinished reads as a cut one. */
  phost_status (*finish)(void* instance, phost_recorder_totals* totals, phost_error* error);
  void (*close)(void* instance);
} phost_recorder;

#endif
