/* The ground that all parts of the BPF object stand on: its settings, and reading the kernel. */
#ifndef PHOST_BPF_KERNEL_H
#define PHOST_BPF_KERNEL_H

#include <linux/bpf.h>
#include <stdbool.h>
/* Needs the types above. */
#include <bpf/bpf_helpers.h>

#include "shared.h"

const volatile struct config config;
struct tables tables;
struct state state;

#define OFFSET(structure, member) (config.fields.structure##__##member)

/* A member of a kernel structure at any address, or 0 if that cannot be read. */
#define READ(type, pointer, structure, member)                                            \
  ({                                                                                      \
    type value_;                                                                          \
    bpf_probe_read_kernel(&value_, sizeof value_,                                         \
                          (const char*)(uintptr_t)(pointer) + OFFSET(structure, member)); \
    value_;                                                                               \
  })

/* The same as a plain load, for a pointer whose type the verifier knows, or for a copy. */
#define LOAD(type, pointer, structure, member) \
  (*(type*)((const char*)(pointer) + OFFSET(structure, member)))

/* Keeps the compiler from moving a bounds check away from the value that the verifier follows. */
#define PIN(value) asm volatile("" : "+r"(value))

static void* (*const cast_to_type)(uint64_t address, uint32_t type) = (void*)CAST_PLACEHOLDER;

/* A structure at any address, for LOAD. Where the kernel can give the address a type, the loads
 * are made in place. Elsewhere its first `size` bytes are copied, which takes ten times as long. */
static __always_inline const void* view_of(uint64_t address, uint32_t type, void* copy,
                                           uint32_t size) {
  if (type) {
    return cast_to_type(address, type);
  }
  bpf_probe_read_kernel(copy, size, (const void*)address);
  return copy;
}

/* Both sides must have room for 32 bytes, however few are wanted. */
static __always_inline void copy_words(void* to, const void* from, uint64_t length) {
  if (length > 32) {
    bpf_probe_read_kernel(to, length, from);
    return;
  }
  for (int i = 0; i < 4; ++i) {
    ((uint64_t*)to)[i] = ((const uint64_t*)from)[i];
  }
}

/* A pointer as a plain number, which a global function can take. */
static __always_inline uint64_t address_of(const void* pointer) {
  uint64_t number;
  bpf_probe_read_kernel(&number, sizeof number, (const void*)&pointer);
  return number;
}

#define MIN(a, b) ((a) < (b) ? (a) : (b))

/* Defines a function that calls `step` until that returns 0, or `times` times. Kernels without a
 * JIT refuse bpf_loop. The verifier walks each turn of a plain loop but a global function only
 * once, so nested short loops give many turns for little of its time. Linux 6.1 lets calls nest
 * only 8 deep, the program included, and both the rules and the stack copy use all of that. */
#define DEFINE_REPEAT(name, step, times, type)                                  \
  __noinline int name(type argument) { /* NOLINT(bugprone-macro-parentheses) */ \
    _Pragma("nounroll") for (int turn = 0; turn < (times); ++turn) {            \
      if (!step(argument)) {                                                    \
        return 0;                                                               \
      }                                                                         \
    }                                                                           \
    return 1;                                                                   \
  }

/* Which of config.pt_regs describes the syscall in progress. */
static __always_inline uint32_t syscall_abi(void) {
  if (!config.has_btf || !config.pt_regs[1].status_mask) {
    return 0;
  }
  /* thread_info is the first member of task_struct. */
  const uint32_t status = LOAD(uint32_t, bpf_get_current_task_btf(), thread_info, status);
  return (status & config.pt_regs[1].status_mask) != 0;
}

static __always_inline void read_comm(char* comm) {
  if (config.has_btf) {
    const uint64_t* words = &LOAD(uint64_t, bpf_get_current_task_btf(), task_struct, comm);
    ((uint64_t*)comm)[0] = words[0];
    ((uint64_t*)comm)[1] = words[1];
  } else {
    bpf_get_current_comm(comm, 16);
  }
}

#endif
