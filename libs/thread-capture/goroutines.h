/* The extent of Go's stacks, which lie in its heap. Without it, each copy would run on to the
 * limit. In C, for the BPF programs too. */
#ifndef PHOST_GOROUTINES_H
#define PHOST_GOROUTINES_H

#include <stdint.h>

/* How runtime.g has begun since Go 1.4. */
struct goroutine {
  uint64_t bottom;
  uint64_t top;
  uint64_t go_guard;
  uint64_t c_guard; /* just above the bottom of a thread's system stack, and otherwise all ones */
};

enum go_place { OUTSIDE_GO, ON_GOROUTINE_STACK, ON_SYSTEM_STACK, IN_VDSO_CALL };

/* From the words at a register that any other program uses as it likes. For a call into the vdso,
 * Go moves to the system stack and leaves the register as it is. */
static inline enum go_place place_in_go(const struct goroutine* words, uint64_t sp) {
  const uint64_t largest_stack = 1U << 30;
  const uint64_t largest_guard = 16384;
  const uint64_t size = words->top - words->bottom;
  const int holds_sp = sp - words->bottom < size;
  /* Linked with musl, Go takes its first thread's stack to start near address 0. */
  if (words->c_guard != UINT64_MAX) {
    return sp >= words->bottom && words->top - sp - 1 < largest_stack &&
                   words->c_guard - words->bottom - 1 < largest_guard
               ? ON_SYSTEM_STACK
               : OUTSIDE_GO;
  }
  if (size - 1 >= largest_stack) {
    return OUTSIDE_GO;
  }
  if (holds_sp) {
    return ON_GOROUTINE_STACK;
  }
  /* A buffer's start, end and cursor could look much the same, so all that is known is checked. */
  const uint64_t smallest_stack = 2048;
  const uint64_t smallest_guard = 800;
  return (size & (size - 1)) == 0 && words->bottom % smallest_stack == 0 &&
                 words->go_guard - words->bottom - smallest_guard < smallest_stack
             ? IN_VDSO_CALL
             : OUTSIDE_GO;
}

/* How far up to copy, where the kernel does not know. C code may have started a system stack. */
static inline uint64_t top_in_go(const struct goroutine* words, enum go_place place, uint64_t sp) {
  const uint64_t few_frames = 4096;
  return (place == IN_VDSO_CALL ? sp : words->top) + (place == ON_GOROUTINE_STACK ? 0 : few_frames);
}

/* The runtime does some of a goroutine's work on the system stack. The frame records lead from
 * there to the goroutine's stack, and up to its end. */
#define MAX_GO_RECORDS 256

struct go_walk {
  uint64_t sp; /* the live part of the system stack */
  uint64_t top;
  uint64_t record; /* the next to read */
  uint64_t start;  /* of the records outside that part; 0 until there is one */
  uint64_t end;
};

/* Takes the link in the current record, or 0 if that cannot be read. Returns whether to go on. */
static inline int follow_link(struct go_walk* walk, uint64_t link) {
  const uint64_t record_and_arguments = 64;
  const uint64_t record = walk->record;
  if (walk->start != 0 || record < walk->sp || record >= walk->top) {
    walk->start = walk->start != 0 ? walk->start : record;
    walk->end = record + record_and_arguments;
  }
  walk->record = link;
  return link > (walk->start != 0 ? record : 0);
}

#endif
