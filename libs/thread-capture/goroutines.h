/* The extent of Go's stacks, which lie in its heap. Without it, each copy would run on to the
 * limit. In C, for the BPF programs too. */
#ifndef PHOST_GOROUTINES_H
#define PHOST_GOROUTINES_H

#include <stdint.h>

/* How runtime.g begins, from Go 1.19 to 1.26 at least. A thread's system stack has one too. */
struct goroutine {
  uint64_t bottom;
  uint64_t top;
  uint64_t go_guard;
  uint64_t c_guard; /* just above the bottom of a thread's system stack, and otherwise all ones */
  uint64_t panics_and_defers[2];
  uint64_t thread;  /* its runtime.m, whose first word leads to the system stack's goroutine */
  uint64_t left_at; /* the stack pointer when the thread last left this stack, or 0 */
};

enum go_place { OUTSIDE_GO, ON_GOROUTINE_STACK, ON_SYSTEM_STACK, IN_VDSO_CALL };

/* From the words at an address that any other program uses as it likes. For a call into the vdso,
 * Go moves to the system stack and keeps the goroutine as the current one. */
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

struct go_thread {
  /* Given. */
  uint64_t sp;
  uint64_t frame_pointer;
  uint64_t in_register; /* the goroutine's address, unless C code has reused the register */
  uint64_t slot;        /* where thread-local storage has that address too, or 0 */
  uint64_t crosses;     /* whether stacks can be unwound across a switch */
  /* Found. */
  uint64_t place;
  uint64_t top;         /* how far up to copy, where the kernel does not know */
  uint64_t other_start; /* the live part of the stack that the callers are on, or 0 */
  uint64_t other_top;
};

/* Copies the traced process's memory, or gives zeros. */
typedef void (*go_reader)(const void* context, uint64_t address, void* to, uint32_t size);

/* BPF can call through no pointer, so these must be inlined. */
#define GO_INLINE static inline __attribute__((always_inline))

/* C code may have started a system stack, above what Go takes for its top. */
#define GO_FEW_FRAMES 4096

GO_INLINE uint64_t go_word(go_reader read, const void* context, uint64_t address) {
  uint64_t word;
  read(context, address, &word, sizeof word);
  return word;
}

GO_INLINE int go_holds(const struct goroutine* words, uint64_t address) {
  return address - words->bottom < words->top - words->bottom;
}

/* Replaces a system stack's words with those of the goroutine that it works for, if there is one.
 * Where runtime.m has that depends on the version of Go. */
GO_INLINE int go_find_served(struct goroutine* words, go_reader read, const void* context) {
  const uint64_t thread = words->thread;
  for (uint64_t index = 25; index >= 22; --index) {
    read(context, go_word(read, context, thread + 8 * index), words, sizeof *words);
    if (words->thread == thread && words->c_guard == UINT64_MAX) {
      return 1;
    }
  }
  return 0;
}

/* The runtime's own work, C code and the vdso run on the system stack. Go notes where it leaves
 * the goroutine's stack, except for the vdso, from which a few frame records lead back. */
GO_INLINE void go_find_callers(struct go_thread* go, const struct goroutine* words, go_reader read,
                               const void* context) {
  uint64_t start = go->frame_pointer;
  for (int left = go->place == IN_VDSO_CALL ? 3 : 0; left > 0 && !go_holds(words, start); --left) {
    start = go_word(read, context, start);
  }
  if (!go_holds(words, start) || (go_holds(words, words->left_at) && words->left_at < start)) {
    start = words->left_at;
  }
  if (go_holds(words, start)) {
    go->other_start = start;
    go->other_top = words->top;
  }
}

/* When C calls back into Go, the place where the system stack is left holds the place before. */
GO_INLINE void go_find_c_callers(struct go_thread* go, struct goroutine* words, go_reader read,
                                 const void* context) {
  read(context, go_word(read, context, words->thread), words, sizeof *words);
  if (go_holds(words, words->left_at) &&
      go_word(read, context, words->left_at) - words->left_at < words->top - words->left_at) {
    go->other_start = words->left_at;
    go->other_top = words->top + GO_FEW_FRAMES;
  }
}

GO_INLINE enum go_place go_try(struct goroutine* words, uint64_t address, uint64_t sp,
                               go_reader read, const void* context) {
  /* Small numbers are common here, and a read that faults is slow. */
  const uint64_t lowest_mapping = 1 << 16;
  if (address < lowest_mapping) {
    return OUTSIDE_GO;
  }
  read(context, address, words, sizeof *words);
  return place_in_go(words, sp);
}

/* Returns whether the thread is running Go. */
GO_INLINE int find_go_stacks(struct go_thread* go, go_reader read, const void* context) {
  struct goroutine words;
  go->place = go_try(&words, go->in_register, go->sp, read, context);
  if (go->place != ON_GOROUTINE_STACK && go->place != ON_SYSTEM_STACK && go->slot != 0) {
    struct goroutine stored;
    const enum go_place place =
        go_try(&stored, go_word(read, context, go->slot), go->sp, read, context);
    if (place != OUTSIDE_GO) {
      go->place = place;
      words = stored;
    }
  }
  if (go->place == OUTSIDE_GO) {
    return 0;
  }
  go->top = (go->place == IN_VDSO_CALL ? go->sp : words.top) +
            (go->place == ON_GOROUTINE_STACK ? 0 : GO_FEW_FRAMES);
  if (!go->crosses) {
    return 1;
  }
  if (go->place == ON_GOROUTINE_STACK) {
    go_find_c_callers(go, &words, read, context);
  } else if (go->place == IN_VDSO_CALL || go_find_served(&words, read, context)) {
    go_find_callers(go, &words, read, context);
  }
  return 1;
}

#endif
