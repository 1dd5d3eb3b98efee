/* Where a syscall's record is built. Loops keep their state here and not on the stack, where the
 * verifier would follow every value. */
#ifndef PHOST_BPF_SCRATCH_H
#define PHOST_BPF_SCRATCH_H

#include "kernel.h"

#define MAX_PATH 4096
#define MAX_NAME 255

struct path_walk {
  uint64_t mount; /* struct vfsmount */
  uint64_t dentry;
  uint64_t root_mount;
  uint64_t root_dentry;
  uint64_t mount_head[16]; /* the first members of struct mount, copied in one go */
  uint64_t dentry_head[16];
  uint32_t start; /* of the text, which grows backwards from MAX_PATH */
  uint32_t whole;
  char text[2 * MAX_PATH];
};

struct scratch {
  uint64_t registers[MAX_PT_REGS / 8];
  uint64_t arguments[8]; /* and at RESULT_SLOT the result */
  uint32_t word_size;
  uint32_t plan;

  /* The run of a plan's rules. */
  uint32_t phases; /* bit 1 << when, for the rules to run */
  uint32_t first_rule;
  uint32_t rule_count;
  uint32_t rule;
  uint32_t parent_capture; /* an offset in the payload */
  uint32_t element;        /* of that capture */
  uint32_t missed_memory;
  uint32_t used;                                    /* bytes of the payload */
  uint32_t rule_start[PHOST_MAX_CAPTURE_RULES + 2]; /* where each rule's captures begin */

  /* The capture being made, whose header lies at `used`. */
  uint64_t address;
  uint32_t length;
  uint32_t limit;
  uint32_t kind;
  uint32_t flags;
  struct path_walk path;

  /* Each kind of record ends where the payload begins. */
  union {
    struct {
      struct record record;
      phost_syscall_entry detail;
    } entry;
    struct {
      char unused[sizeof(phost_syscall_entry) - sizeof(phost_syscall_exit)];
      struct record record;
      phost_syscall_exit detail;
    } exit;
    struct {
      char unused[sizeof(phost_syscall_entry)];
      struct record record;
    } late;
  };
  /* Larger than what is used, since the verifier adds the highest offset to the highest length. */
  uint8_t payload[PHOST_MAX_CAPTURE_TOTAL + PHOST_MAX_CAPTURE + 64];
};

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __type(key, uint32_t);
  __type(value, struct scratch);
} scratches SEC(".maps");

/* The kernel never runs a tracepoint's program twice at once on one processor. */
static __always_inline struct scratch* scratch_for(uint32_t moment) {
  const uint32_t index = bpf_get_smp_processor_id() * MOMENTS + moment;
  return bpf_map_lookup_elem(&scratches, &index);
}

static __always_inline uint8_t* payload_at(struct scratch* scratch, uint32_t offset) {
  return scratch->payload + (offset & (PHOST_MAX_CAPTURE_TOTAL - 1));
}

static __always_inline uint8_t* capture_bytes(struct scratch* scratch) {
  return payload_at(scratch, scratch->used) + sizeof(phost_capture);
}

static __always_inline uint64_t at_most(uint64_t value, uint64_t limit) {
  PIN(value);
  return value > limit ? limit : value;
}

#endif
