/* How the functions of an ABI call each other: all that an unwinder must know about an
 * architecture. Registers go by their DWARF numbers. Constant, and usable on any thread. */
#ifndef PHOST_DRAFT_FRAME_MODEL_H
#define PHOST_DRAFT_FRAME_MODEL_H

#include "../registers.h"

#define PHOST_NO_REGISTER UINT32_MAX
#define PHOST_NO_POSITION UINT64_MAX

enum {
  PHOST_SITE_RETURN = 1,   /* a return address, and not an interrupted instruction */
  PHOST_SITE_EH_FRAME = 2, /* .eh_frame covers it, so it is marked there if it is outermost */
  PHOST_SITE_VDSO = 4
};

/* A place in an object's code. Positions are offsets in its file. Valid during one call. */
typedef struct phost_code_site {
  uint32_t size;
  uint32_t flags;
  uint64_t position;
  uint64_t entry; /* of the object's entry point, or PHOST_NO_POSITION */
  /* Copies untrusted code and returns how many bytes there were: none if the file is missing. */
  uint32_t (*read)(const struct phost_code_site* site, uint64_t position, uint8_t* buffer,
                   uint32_t length);
} phost_code_site;

enum {
  PHOST_RULE_UNKNOWN = 0,
  PHOST_RULE_CALLED = 1,    /* the rule yields a return address */
  PHOST_RULE_SIGNAL = 2,    /* it yields the state that a signal interrupted */
  PHOST_RULE_OUTERMOST = 3, /* nothing called this code */
  PHOST_RULE_SWITCHED = 4   /* it has left its caller's stack, so only a frame record leads back */
};

/* How to leave a frame. The caller zeroes all but `size`. The canonical frame address (CFA) is
 * the value of `cfa_register` plus `cfa_offset`, and other offsets are from the CFA. */
typedef struct phost_frame_rule {
  uint32_t size;
  uint32_t kind;
  uint32_t cfa_register;
  int32_t cfa_offset;
  uint32_t pc_in_register; /* 1 if `pc` is a register's number, and 0 if it is an offset */
  int32_t pc;              /* where the caller's program counter is */
  uint64_t kept;           /* bit n: register n still has the caller's value */
  uint64_t saved;          /* bit n: the caller's register n is at offsets[n] */
  int32_t offsets[PHOST_MAX_REGISTERS];
} phost_frame_rule;

typedef struct phost_frame_model {
  uint32_t size;
  /* The column in which CFI keeps the return address. If `link_register` is 1, a call leaves the
   * address in that register. If it is 0, the column stands for the program counter. */
  uint32_t return_column;
  uint32_t link_register;
  int32_t cfa_bias;       /* the CFA minus the caller's stack pointer */
  uint64_t callee_saved;  /* bit n: functions preserve register n */
  uint64_t address_mask;  /* the bits of a return address that are no signature or mode */
  uint32_t frame_pointer; /* PHOST_NO_REGISTER if there is no chain of frame records */
  /* Offsets from the frame pointer: of the caller's frame pointer, of the return address, and of
   * the CFA. The last is 0 if a record may lie anywhere in its frame. */
  int32_t record_link;
  int32_t record_return;
  int32_t record_cfa;

  /* The functions may be null. Unwinders cache their answers, which may therefore be slow. */

  /* Knows particular code on sight, and overrides the CFI: signal trampolines, stack switches, and
   * the starts of processes, threads and contexts. */
  void (*recognize)(const phost_code_site* site, phost_frame_rule* rule);
  /* Works out a likely rule from the instructions of a function that has no CFI. */
  void (*infer)(const phost_code_site* site, phost_frame_rule* rule);
  /* 0 if the instruction that ends at the site cannot be a call. */
  int32_t (*follows_call)(const phost_code_site* site);

  /* Bit n: perf_event has an old value for register n in a sample that interrupted user code. */
  uint64_t stale_in_user_samples;

  /* 1 if these are the registers of a thread that clone has just made, at a site that has no CFI
   * and that its parent passes too. May be null. */
  int32_t (*is_new_thread)(const phost_code_site* site, const phost_registers* registers);
} phost_frame_model;

#endif
