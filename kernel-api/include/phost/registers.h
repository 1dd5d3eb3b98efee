/* A thread's registers, and where an architecture keeps them. */
#ifndef PHOST_REGISTERS_H
#define PHOST_REGISTERS_H

#include "base.h"

#define PHOST_MAX_REGISTERS 32

/* User registers by their DWARF numbers, in the host's byte order. */
typedef struct phost_registers {
  uint64_t pc;
  uint64_t valid; /* bit n: value[n] is known */
  uint64_t value[PHOST_MAX_REGISTERS];
} phost_registers;

/* The forms in which the kernel hands registers over. */
enum {
  PHOST_REGISTERS_PERF = 1,    /* perf_event's: a host-order uint64_t for each bit of a mask */
  PHOST_REGISTERS_PT_REGS = 2, /* the running kernel's struct pt_regs */
  PHOST_REGISTERS_PRSTATUS = 3 /* PTRACE_GETREGSET with NT_PRSTATUS */
};

/* Byte offsets in the kernel's struct pt_regs, for code that runs inside the kernel. */
typedef struct phost_pt_regs_layout {
  uint32_t size;
  uint32_t byte_size; /* of struct pt_regs */
  uint32_t stack_pointer;
  uint32_t arguments[6];
  /* Bits of thread_info.status that are set during a syscall of this ABI. 0 for a native ABI. */
  uint32_t status_mask;
  /* Where the number of a call that seccomp refused still stands at its exit, if its arguments do
   * too; or 0. */
  uint32_t refused_number;
} phost_pt_regs_layout;

#endif
