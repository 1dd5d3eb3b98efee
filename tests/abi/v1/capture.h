/* Capture rules: the traced memory that a decoder needs, declared as data. Each source runs the
 * same rules, so a decoder is a pure function of the captured bytes. This header is also compiled
 * into BPF programs. */
#ifndef PHOST_CAPTURE_H
#define PHOST_CAPTURE_H

#include "base.h"

#define PHOST_MAX_CAPTURE 32768       /* bytes in one capture */
#define PHOST_MAX_CAPTURE_TOTAL 65536 /* bytes, with headers, at one entry or one exit */
#define PHOST_MAX_CAPTURE_RULES 16    /* for one call, over all of its decoders */

enum {
  PHOST_AT_ENTRY = 1,
  PHOST_AT_EXIT = 2,    /* if the call succeeded */
  PHOST_AT_ANY_EXIT = 3 /* also if it failed; its captures are marked PHOST_AT_EXIT */
};

enum {
  PHOST_CAPTURE_BYTES = 1,  /* min(length * scale + extra, cap) bytes */
  PHOST_CAPTURE_STRING = 2, /* up to `cap` bytes before a NUL, which is left out */
  /* Words up to a null one, which is left out; at most `cap` bytes. */
  PHOST_CAPTURE_POINTERS = 3,
  /* What a descriptor refers to. `address` gives its number, and negative ones are passed over.
   * The capture is the text that readlink on /proc/PID/fd would give, or a PHOST_CAPTURE_SOCKET. */
  PHOST_CAPTURE_DESCRIPTOR = 4,
  PHOST_CAPTURE_SOCKET = 5 /* only a result: a phost_socket, then a Unix socket's bound name */
};

enum {
  PHOST_FROM_CONSTANT = 0, /* `value` */
  PHOST_FROM_ARGUMENT = 1, /* the argument numbered `value`, from 0 */
  PHOST_FROM_RESULT = 2,
  PHOST_FROM_FIELD = 3 /* at byte `value` of an element that the parent rule copied */
};

typedef struct phost_operand {
  uint8_t from;
  uint8_t width; /* the unsigned low 1, 2, 4 or 8 bytes count; 0 means 8 */
  uint16_t value;
} phost_operand;

/* Rules run in order. A rule with a PHOST_FROM_FIELD operand runs for each element of each capture
 * of its parent, an earlier rule with the same `when`. Null addresses and empty lengths are passed
 * over. Memory that cannot be read leaves no capture. */
typedef struct phost_capture_rule {
  uint8_t when;
  uint8_t kind;
  uint8_t parent; /* an index in the same array of rules */
  uint8_t reserved;
  phost_operand address;
  phost_operand length;
  uint16_t scale;        /* 0 means 1 */
  uint16_t extra;        /* bytes added to the scaled length */
  uint16_t stride;       /* the size of the parent's elements; 0 if its capture is one element */
  uint16_t max_elements; /* for each capture of the parent; 0 means all */
  uint32_t cap;          /* at most PHOST_MAX_CAPTURE */
} phost_capture_rule;

enum {
  PHOST_CAPTURE_CUT = 1 /* a cap or an unreadable page ended it early */
};

/* Captures lie end to end, each a header in the host's byte order and then `length` bytes in the
 * traced one, padded to a multiple of 8. */
typedef struct phost_capture {
  uint64_t address; /* or the descriptor's number */
  uint32_t length;
  uint8_t when;
  uint8_t kind;
  uint8_t flags;
  uint8_t rule; /* private to the source */
} phost_capture;

/* Numbers are in the host's byte order, and addresses in the network's. Unknown parts are zero. */
typedef struct phost_socket {
  uint64_t inode;
  uint64_t peer_inode;
  uint8_t local_address[16];
  uint8_t remote_address[16];
  uint16_t local_port;
  uint16_t remote_port;
  uint16_t family;
  uint16_t type;
  uint32_t protocol;
  uint32_t reserved;
} phost_socket;

/* Holds when (arguments[argument] & mask) == value, so an all-zero selector always holds. */
typedef struct phost_selector {
  uint64_t mask;
  uint64_t value;
  uint32_t argument;
  uint32_t reserved;
} phost_selector;

#define PHOST_MAX_SELECTORS 2

#endif
