/* What the running kernel's tracepoints say of syscalls, for those that are newer than phost. */
#ifndef PHOST_DRAFT_SYSCALL_NAMES_H
#define PHOST_DRAFT_SYSCALL_NAMES_H

#include "../base.h"

#define PHOST_SYSCALL_NAMES_ID "phost.draft.syscall-names/1"

/* Valid, with its strings, until the process ends. */
typedef struct phost_syscall_signature {
  uint32_t size;
  uint32_t argument_count;
  const char* name;
  const char* argument_names[6];
  uint32_t argument_styles[6]; /* PHOST_SIGNED and its like, from emitter.h */
} phost_syscall_signature;

typedef struct phost_syscall_names {
  uint32_t size;
  uint32_t reserved;
  /* For the kernel's own ABI, by name because tracefs gives no numbers. Null if the kernel has no
   * such syscall or does not say, as to a user who may not read tracefs. Any thread. */
  const phost_syscall_signature* (*by_name)(const char* name);
} phost_syscall_names;

#endif
