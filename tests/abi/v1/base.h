/* Conventions that hold for the whole plugin ABI.
 *
 * The headers in this folder are frozen: later releases only add to them. Those in draft/ may
 * change in any release, and the number in a draft's id then rises.
 *
 * A struct whose first member is `size` may grow at its end, so it is never an array's element or
 * another struct's member. Whoever provides its storage sets `size` to the sizeof that it was
 * compiled with. The other side touches nothing beyond that, and treats missing members as zero,
 * which always means the older behaviour. A struct without `size` never changes.
 *
 * Sets of constants may grow too. Pass over bits that you do not know.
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

/* Whether a struct from the other side has a member. Those of version 1 need no such test. */
#define PHOST_HAS(type, pointer, member) \
  ((pointer)->size >= offsetof(type, member) + sizeof(((type*)0)->member))

/* Borrowed bytes. */
typedef struct phost_bytes {
  const uint8_t* data;
  uint64_t size;
} phost_bytes;

#endif
