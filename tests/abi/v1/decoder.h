/* Syscall decoders, or beautifiers. */
#ifndef PHOST_DECODER_H
#define PHOST_DECODER_H

#include "arch.h"
#include "capture.h"
#include "emitter.h"
#include "plugin.h"

#define PHOST_DECODERS_ID "phost.decoders/1"

#define PHOST_MAX_ARGUMENTS 6
#define PHOST_RESULT 6 /* the index that stands for a call's result */

enum { PHOST_CALL_RETURNED = 1, PHOST_CALL_FAILED = 2 };

/* One call. Valid, with its captures, during one call into a decoder. */
typedef struct phost_call phost_call;
struct phost_call {
  uint32_t size;
  uint32_t flags;
  const phost_abi* abi;
  uint64_t arguments[PHOST_MAX_ARGUMENTS]; /* zero-extended from the ABI's word */
  int64_t result;                          /* if it returned; a negated errno if it failed */
  /* The memory of one PHOST_CAPTURE_* kind that was copied from `address` at PHOST_AT_ENTRY or
   * PHOST_AT_EXIT, or null. Its bytes follow the header, and can be fewer than a rule asked for. */
  const phost_capture* (*captured)(const phost_call* call, uint32_t when, uint32_t kind,
                                   uint64_t address);
};

/* The classes that `-e` accepts, and traits that the host needs. */
enum {
  PHOST_CLASS_FILE = 1,
  PHOST_CLASS_DESC = 2,
  PHOST_CLASS_NETWORK = 4,
  PHOST_CLASS_PROCESS = 8,
  PHOST_CLASS_MEMORY = 16,
  PHOST_CLASS_SIGNAL = 32,
  PHOST_CLASS_IPC = 64,
  PHOST_NEVER_RETURNS = 0x10000
};

/* Decodes some arguments of one syscall. For each argument, the decoder with the most selector bits
 * wins among those that apply. Among equals, a plugin that the user named wins, then an added one
 * over phost's own, then the later in its set. */
typedef struct phost_decoder phost_decoder;
struct phost_decoder {
  uint32_t size;
  uint32_t traits;
  const char* syscall;
  phost_selector selectors[PHOST_MAX_SELECTORS]; /* it applies when all hold */
  /* The name of each argument that it prints, or null to leave that one to other decoders. */
  const char* names[PHOST_MAX_ARGUMENTS];
  uint32_t prints_result; /* 1 if it prints the result of a call that succeeded */
  uint32_t rule_count;
  const phost_capture_rule* rules;
  /* Emits one value for an argument or PHOST_RESULT, or nothing to hide the argument. Values after
   * the first need a key, and show as further arguments. Output thread. */
  void (*print)(const phost_decoder* decoder, const phost_call* call, uint32_t index,
                phost_emitter* out);
  const void* context; /* the plugin's own */
  /* For a multiplexer such as socketcall, the call that the selectors pick; or null. strace's
   * syntax shows it in place of the syscall's name. */
  const char* operation;
};

typedef struct phost_decoder_options {
  uint32_t size;
  uint32_t string_limit;  /* how many bytes of a buffer, or elements of an array, to show */
  uint32_t unabbreviated; /* 1 to show every member of a structure */
  uint32_t reserved;
  const phost_abi* abi;
} phost_decoder_options;

typedef struct phost_decoder_set {
  const phost_decoder* const* decoders;
  uint64_t count;
  void* instance; /* the plugin's own */
} phost_decoder_set;

typedef struct phost_decoders {
  uint32_t size;
  uint32_t reserved;
  /* Gives the decoders for one ABI, which live until `close`. The host ignores those for syscalls
   * that the ABI lacks. */
  phost_status (*open)(const phost_host* host, const phost_decoder_options* options,
                       phost_decoder_set* out, phost_error* error);
  void (*close)(void* instance); /* may be null */
} phost_decoders;

#endif
