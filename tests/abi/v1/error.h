/* Failures: a kind, a chain of causes and a remedy. */
#ifndef PHOST_ERROR_H
#define PHOST_ERROR_H

#include "base.h"

typedef int32_t phost_status;
enum {
  PHOST_OK = 0,
  PHOST_UNSUPPORTED = 1,   /* this machine, kernel or installation cannot do it */
  PHOST_NOT_PERMITTED = 2, /* it would work with more privilege */
  PHOST_BAD_INPUT = 3,     /* an option, a name or a file is wrong */
  PHOST_FAILED = 4         /* anything else, such as a full disk */
};

/* Owned by the caller and valid during one call, on its thread. A function that returns a status
 * other than PHOST_OK has added at least one cause. Both functions copy their text. */
typedef struct phost_error {
  uint32_t size;
  uint32_t reserved;
  /* Add the deepest cause first, then what each outer layer was trying to do. */
  void (*add_cause)(struct phost_error* error, const char* cause);
  /* What the user can do about it. The last remedy wins. */
  void (*set_remedy)(struct phost_error* error, const char* remedy);
} phost_error;

#endif
