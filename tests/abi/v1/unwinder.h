/* An unwinder: one sample in, user frames and a stop reason out. */
#ifndef PHOST_UNWINDER_H
#define PHOST_UNWINDER_H

#include "arch.h"
#include "plugin.h"
#include "stack.h"

/* The implementation's name is the mode of --call-graph. */
#define PHOST_UNWINDER_ID "phost.unwinder/1"

enum { PHOST_JOB_PROBE = 1 /* a probe took the sample */ };

/* Everything that it points to is valid during the call only, except objects and the ABI. */
typedef struct phost_unwind_job {
  uint32_t size;
  int32_t tid;
  const phost_abi* abi; /* of the sampled code */
  const phost_address_space* space;
  const phost_stack_sample* sample;
  phost_frame* frames; /* the caller's storage; filled from the innermost frame outwards */
  uint32_t capacity;   /* at least 1 */
  uint32_t count;      /* out */
  uint32_t end;        /* out: PHOST_STACK_* */
  uint32_t flags;      /* PHOST_JOB_* */
} phost_unwind_job;

/* No function may be null. */
typedef struct phost_unwinder {
  uint32_t size;
  uint32_t reserved;
  phost_stack_request request;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Draining thread. A sample may lack what was requested; that is a stop reason, not an error. */
  void (*unwind)(void* instance, phost_unwind_job* job);
  void (*close)(void* instance);
} phost_unwinder;

#endif
