/* What a plugin adds to `phost test`: checks of this machine, and programs for them to trace. */
#ifndef PHOST_DRAFT_SELF_TESTS_H
#define PHOST_DRAFT_SELF_TESTS_H

#include "../plugin.h"

/* Each implementation is one test, and the interface's name is its title. */
#define PHOST_SELF_TEST_ID "phost.draft.self-test/1"

/* A test runs in a process and a process group of its own, which end after it, in an empty folder
 * that is also $HOME. $PHOST is the phost program. What it prints is shown by `phost test -v`. It
 * traces only processes that it starts. */
typedef struct phost_self_test {
  uint32_t size;
  uint32_t reserved;
  /* PHOST_UNSUPPORTED and PHOST_NOT_PERMITTED skip the test, and other errors fail it. */
  phost_status (*run)(const phost_host* host, phost_error* error);
} phost_self_test;

/* Each implementation is one workload, and the interface's name is what `phost test -w` takes. */
#define PHOST_WORKLOAD_ID "phost.draft.workload/1"

typedef struct phost_workload {
  uint32_t size;
  uint32_t reserved;
  phost_status (*run)(uint64_t duration_ns, phost_error* error);
} phost_workload;

#endif
