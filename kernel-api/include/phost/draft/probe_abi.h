/* What probes must know about an ABI. The implementation's name is the ABI's. Constant. */
#ifndef PHOST_DRAFT_PROBE_ABI_H
#define PHOST_DRAFT_PROBE_ABI_H

#include "../base.h"

#define PHOST_PROBE_ABI_ID "phost.draft.probe-abi/1"

typedef struct phost_probe_abi {
  uint32_t size;
  uint32_t register_count;
  /* By DWARF number: the kernel's name for the register in a probe's arguments, and then the
   * assembler's other names for it and its low parts. Separated by spaces, and without '%'. */
  const char* const* registers;
  /* The assembler's name for the program counter in an operand such as "total(%rip)", or null. */
  const char* program_counter;
  /* Of the instruction that these untrusted bytes start with, or 0 if that cannot be told. */
  uint32_t (*instruction_length)(const uint8_t* bytes, uint64_t count);
} phost_probe_abi;

#endif
