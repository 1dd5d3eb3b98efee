/* Code objects, and the address spaces that they are mapped into. */
#ifndef PHOST_OBJECT_H
#define PHOST_OBJECT_H

#include "base.h"

typedef struct phost_build_id {
  uint8_t length; /* 0 if unknown */
  uint8_t bytes[23];
} phost_build_id;

enum {
  PHOST_OBJECT_FILE = 1,
  PHOST_OBJECT_VDSO = 2,
  PHOST_OBJECT_ANONYMOUS = 3, /* one process's generated code; offsets are addresses */
  PHOST_OBJECT_KERNEL = 4,    /* the kernel or a module; offsets are addresses */
  PHOST_OBJECT_SPECIAL = 5    /* other memory that the kernel provides, such as "[uprobes]" */
};

enum {
  PHOST_OBJECT_LIVE = 1 /* seen on this machine just now, and not read from a recording */
};

/* Owned by the host. Constant, usable on any thread and valid until the command ends. */
typedef struct phost_object {
  uint32_t size;
  uint32_t index; /* unique and dense from 0, so that a plugin can keep a vector of caches */
  uint32_t kind;
  uint32_t flags;
  const char* path; /* as the process saw it */
  phost_build_id build_id;
  /* The mapped file itself, opened while the process lived, or -1. Use pread or mmap. For
   * generated code: the process's /tmp if it is not phost's, or -1. */
  int32_t fd;
  /* The process's root directory if it is not phost's, or -1. */
  int32_t root_fd;
  /* For generated code: the process's id as phost sees it and as it sees itself. */
  int32_t pid;
  int32_t namespace_pid;
  const struct phost_object* jitdump; /* the jitdump file that the process mapped, or null */
  /* For the kernel or a module: where it was loaded, or 0 if unknown. If the path is
   * "[kernel.kallsyms]SYMBOL", that symbol's address. */
  uint64_t load_address;
  uint32_t uid; /* for generated code: the user whose perf map is to be believed, besides root's */
  uint32_t reserved;
  /* The file's modification time when `fd` was opened, or 0. With another, it was overwritten. */
  int64_t modified_ns;
  /* For a recorded file without a build-id: a checksum that tells its builds apart, or 0. */
  uint64_t fingerprint;
} phost_object;

typedef struct phost_mapping {
  uint64_t start;
  uint64_t end;
  uint64_t offset; /* of `start` in the object */
  const phost_object* object;
} phost_mapping;

/* A process's executable mappings at one moment, sorted and disjoint. Valid during one call. */
typedef struct phost_address_space {
  uint32_t size;
  uint32_t mapping_count;
  const phost_mapping* mappings;
  /* Two address spaces with the same generation have the same mappings. */
  uint64_t generation;
} phost_address_space;

#endif
