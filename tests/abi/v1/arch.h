/* A user ABI, such as x86_64 or i386. The traced data chooses it, so nothing here depends on the
 * machine that phost runs on. All of it is constant, usable on any thread and valid until the
 * process ends. */
#ifndef PHOST_ARCH_H
#define PHOST_ARCH_H

#include "registers.h"

typedef struct phost_field_layout {
  const char* name; /* a nested member is spelled "outer.inner" */
  uint32_t offset;
  uint32_t size;
} phost_field_layout;

typedef struct phost_type_layout {
  const char* name; /* the UAPI tag, such as "stat" */
  const phost_field_layout* fields;
  uint32_t field_count;
  uint32_t size;
} phost_type_layout;

typedef struct phost_constant {
  const char* name;
  uint64_t value;
} phost_constant;

/* What the kernel's UAPI headers say for one ABI. Layouts and constants are sorted by name. */
typedef struct phost_uapi {
  uint32_t size;
  uint32_t syscall_count;
  const char* const* syscall_names; /* by number; null where there is none */
  const phost_type_layout* layouts;
  const phost_constant* constants; /* those that differ between architectures */
  uint32_t layout_count;
  uint32_t constant_count;
} phost_uapi;

/* Defined by drafts: draft/arch_plugin.h and draft/frame_model.h. */
struct phost_pt_regs_layout;
struct phost_frame_model;

typedef struct phost_abi {
  uint32_t size;
  uint32_t audit_arch; /* AUDIT_ARCH_*, as seccomp and ptrace report it */
  const char* name;    /* such as "x86_64" or "i386" */
  /* What `uname -m` prints on a kernel whose own ABI this is. Ends with null. */
  const char* const* machines;
  const struct phost_abi* compat; /* the 32-bit ABI that such a kernel also runs, or null */
  uint16_t elf_machine;
  uint8_t word_size; /* of a pointer and a long */
  uint8_t big_endian;
  uint32_t stack_pointer; /* its DWARF number */
  const phost_uapi* uapi;
  const struct phost_pt_regs_layout* pt_regs;
  const struct phost_frame_model* frames;
  /* The unwinders that work here, the default first. Ends with null. */
  const char* const* unwinders;
  /* The sample_regs_user mask that unwinding needs, for this ABI and its compat ABI. */
  uint64_t perf_register_mask;
  /* Converts from a PHOST_REGISTERS_* form; `mask` matters for perf's only. Returns 0 if the
   * bytes are too short or hold no program counter. */
  int32_t (*read_registers)(uint32_t form, phost_bytes bytes, uint64_t mask, phost_registers* out);
  /* Reads the PLT code at the start of `code`, whose link address is `address`, in a file whose
   * DT_PLTGOT is `got`. Returns its length, at least 1, and sets `slot` to the GOT entry that it
   * jumps through, or to 0 if it is no function's stub. May be null. */
  uint32_t (*read_plt_stub)(phost_bytes code, uint64_t address, uint64_t got, uint64_t* slot);
} phost_abi;

#endif
