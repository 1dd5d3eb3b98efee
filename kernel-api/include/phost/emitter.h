/* The typed values that a decoder produces. Only the host knows punctuation and escaping, so one
 * decoder serves every output format. */
#ifndef PHOST_EMITTER_H
#define PHOST_EMITTER_H

#include "base.h"

/* A constant's name, such as {0100, 0100, "O_CREAT", 2}. */
typedef struct phost_name {
  uint64_t value;
  uint64_t mask; /* among flags it applies when (bits & mask) == value; unused in an enum */
  const char* text;
  uint32_t prefix; /* the length of the part that perf's format leaves out */
  uint32_t reserved;
} phost_name;

typedef struct phost_names {
  const phost_name* names; /* flags print in this order */
  const char* unknown;     /* a remark for a value with no name, such as "SEEK_???"; or null */
  uint64_t count;
} phost_names;

/* How to show a number. */
enum {
  PHOST_SIGNED = 0,
  PHOST_UNSIGNED = 1,
  PHOST_HEX = 2,
  PHOST_OCTAL = 3,
  PHOST_POINTER = 4,    /* NULL or hexadecimal */
  PHOST_UNREADABLE = 5, /* the address of memory that was not captured */
  PHOST_DESCRIPTOR = 6, /* shown with what it refers to, if a rule captured that */
  PHOST_TIME = 7        /* seconds since the epoch */
};

/* How to show bytes. */
enum {
  PHOST_STRING = 0,
  PHOST_PATH = 1,     /* never shortened, and matched by the path filter */
  PHOST_BUFFER = 2,   /* data, which is often text */
  PHOST_BINARY = 3,   /* data that is never text */
  PHOST_ABSTRACT = 4, /* the abstract name of a Unix socket, without its leading NUL */
  PHOST_CUT = 0x100   /* added to any of these: the value goes on past these bytes */
};

/* Values that hold other values. */
enum {
  PHOST_STRUCT = 0, /* each member follows a key */
  PHOST_ARRAY = 1,
  PHOST_SET = 2,        /* of signals, descriptors or processors */
  PHOST_COMPLEMENT = 3, /* a set of all but its members */
  PHOST_OR = 4,         /* parts of one number, such as a file type and its permissions */
  PHOST_MACRO = 5,      /* the arguments of a C macro or function, such as makedev */
  PHOST_CHANGE = 6,     /* a value before the call and the value after it */
  PHOST_REFERENCE = 7   /* one number that an argument points to */
};

enum {
  /* The output imitates C source, as strace's does. A decoder may then write a value as a program
   * would, such as htons(80) for a port. */
  PHOST_EMITS_C = 1
};

/* Valid during one call into a decoder, on its thread. It copies what it is given. */
typedef struct phost_emitter phost_emitter;
struct phost_emitter {
  uint32_t size;
  uint32_t traits;
  /* Names the next value. perf's format leaves out the first `prefix` bytes, as in "st_". */
  void (*key)(phost_emitter* out, const char* name, uint32_t prefix);
  void (*number)(phost_emitter* out, uint64_t value, uint32_t style);
  void (*bytes)(phost_emitter* out, const void* data, uint64_t length, uint32_t style);
  /* The name of the value, or the value in hexadecimal. */
  void (*enumeration)(phost_emitter* out, uint64_t value, const phost_names* names);
  /* The names that apply, then the bits that remain in hexadecimal. */
  void (*flags)(phost_emitter* out, uint64_t bits, const phost_names* names);
  /* A bare word that the decoder chose. */
  void (*word)(phost_emitter* out, const char* text, uint32_t prefix);
  /* `name` is the macro's, and otherwise null. Each begin has its end. */
  void (*begin)(phost_emitter* out, uint32_t container, const char* name);
  void (*end)(phost_emitter* out);
  /* Members or elements are left out here. */
  void (*truncated)(phost_emitter* out);
  /* A remark on the value just emitted, such as "24 vars". */
  void (*remark)(phost_emitter* out, const char* text);
};

#endif
