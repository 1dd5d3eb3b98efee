/* A thread's registers. */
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

#endif
