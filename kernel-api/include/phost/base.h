/* Conventions that hold for the whole plugin ABI.
 *
 * A struct whose first member is `size` may grow at its end. Its writer sets `size` to the sizeof
 * that it was compiled with, and its reader treats missing members as zero, which always means the
 * older behaviour. A struct without `size` is a value type that never changes.
 *
 * Strings end in NUL. Members named `reserved` are zero. The side that allocates frees. No
 * exception crosses the ABI.
 *
 * Contracts name two threads. The *draining thread* reads sources and unwinds. The *output thread*
 * names frames, decodes and prints. Set-up and tear-down calls run while neither uses the object.
 */
#ifndef PHOST_BASE_H
#define PHOST_BASE_H

#include <stddef.h>
#include <stdint.h>

/* The ABI revision that these headers describe. */
#define PHOST_HOST_VERSION 1

/* Borrowed bytes. */
typedef struct phost_bytes {
  const uint8_t* data;
  uint64_t size;
} phost_bytes;

#endif
