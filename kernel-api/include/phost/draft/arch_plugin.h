/* An architecture: the user ABIs that its kernels run. Constant, and usable on any thread. */
#ifndef PHOST_DRAFT_ARCH_PLUGIN_H
#define PHOST_DRAFT_ARCH_PLUGIN_H

#include "../arch.h"

#define PHOST_ARCH_ID "phost.draft.arch/1"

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
  /* The offset of the register in which Go keeps its goroutine, or 0, and its DWARF number. */
  uint32_t goroutine;
  uint32_t goroutine_number;
  /* The offset of the frame pointer, if Go's switches of stack are recognized; or 0. */
  uint32_t frame_pointer;
  /* Where Go also keeps its goroutine, from the thread pointer, or 0; and the offset of the thread
   * pointer in NT_PRSTATUS. */
  int32_t goroutine_slot;
  uint32_t thread_pointer;
} phost_pt_regs_layout;

typedef struct phost_arch {
  uint32_t size;
  uint32_t abi_count;
  const phost_abi* const* abis;
} phost_arch;

#endif
