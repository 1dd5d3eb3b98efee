/* The interface of an imaginary radio's driver. */
#ifndef ACME_H
#define ACME_H

#include <linux/ioctl.h>
#include <stdint.h>

enum { ACME_STEREO = 1, ACME_LOCKED = 2 };

struct acme_tuning {
  uint32_t kilohertz; /* in: the frequency wanted; out: the one reached */
  uint32_t flags;
};

#define ACME_TUNE _IOWR(0xe9, 1, struct acme_tuning)

#endif
