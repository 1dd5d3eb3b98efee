/* Stacks: the raw material that a source supplies, and the frames that come of it. */
#ifndef PHOST_STACK_H
#define PHOST_STACK_H

#include "object.h"
#include "registers.h"

struct phost_abi;

enum {
  PHOST_NEED_REGISTERS = 1,
  PHOST_NEED_MEMORY = 2,       /* a copy of the user stack */
  PHOST_NEED_USER_CHAIN = 4,   /* the kernel's own walk of the user's frame pointers */
  PHOST_NEED_BRANCH_CALLS = 8, /* the processor's record of the calls in progress */
  PHOST_NEED_KERNEL_CHAIN = 16
};

/* What each sample must hold. All zero: no stack. */
typedef struct phost_stack_request {
  uint32_t needs;
  uint32_t memory_limit; /* in bytes; 0 for as much of the live stack as the source can copy */
} phost_stack_request;

/* A copy of traced memory, in the traced byte order. */
typedef struct phost_memory {
  uint64_t address;
  phost_bytes bytes;
} phost_memory;

/* perf_event's struct perf_branch_entry, in the host's byte order and little-endian bit order. */
typedef struct phost_branch {
  uint64_t from;
  uint64_t to;
  uint64_t flags;
} phost_branch;

/* Why a stack ends. */
enum {
  PHOST_STACK_NONE = 0, /* the event has no stack */
  PHOST_STACK_COMPLETE = 1,
  PHOST_STACK_MAX_FRAMES = 2,     /* the limit on frames was reached */
  PHOST_STACK_COPY_TOO_SHORT = 3, /* the next frame lies outside the copied memory */
  PHOST_STACK_NO_MAPPING = 4,     /* a return address lies in no executable mapping */
  PHOST_STACK_NO_OBJECT = 5,      /* the last frame's file is missing, changed or corrupt */
  PHOST_STACK_NO_UNWIND_INFO = 6, /* nothing says how to leave the last frame */
  PHOST_STACK_BAD_FRAME = 7,      /* the rules or the frame chain led somewhere impossible */
  PHOST_STACK_NO_REGISTERS = 8,   /* the sample holds no user state */
  PHOST_STACK_BRANCHES_FULL = 9,  /* the stack is deeper than the processor's branch record */
  PHOST_STACK_UNVERIFIED = 10     /* a recorded chain that does not say why it ends */
};

enum {
  /* The address follows a call, so the instruction to look up is the one before it. */
  PHOST_FRAME_RETURN = 1,
  PHOST_FRAME_GUESSED = 2, /* found by a heuristic where the unwinder's own method failed */
  PHOST_FRAME_KERNEL = 4
};

typedef struct phost_frame {
  uint64_t address;
  uint64_t offset;            /* of `address` in the object's file */
  const phost_object* object; /* null if the address is in no known mapping */
  uint32_t flags;
  uint32_t reserved;
} phost_frame;

/* Arrays run from the innermost or newest entry outwards, and hold no context markers. */
typedef struct phost_stack_sample {
  uint32_t size;
  /* Not PHOST_STACK_NONE: user_chain is already unwound, and ended for this reason. */
  uint32_t user_chain_end;
  const phost_registers* registers; /* or null */
  /* First the stack that the thread is on. Then others, such as the one that a signal left. */
  const phost_memory* memory;
  const uint64_t* kernel_chain;
  const uint64_t* user_chain;
  const uint8_t* user_chain_flags; /* PHOST_FRAME_* for an unwound chain, or null */
  const phost_branch* branches;
  uint32_t memory_count;
  uint32_t kernel_chain_count;
  uint32_t user_chain_count;
  uint32_t branch_count;
  int64_t branch_index; /* the processor's slot of the newest branch, or -1 */
  /* Return addresses that pending return probes replaced on the stack, innermost first. */
  const uint64_t* replaced_returns;
  uint32_t replaced_return_count;
  uint32_t branch_capacity; /* how many branches the processor can hold, or 0 if unknown */
  /* Of the registers and memory, if not the event's: a 64-bit program can make a 32-bit call. */
  const struct phost_abi* abi;
} phost_stack_sample;

#endif
