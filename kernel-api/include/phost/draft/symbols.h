/* Names: from a frame to its function, inlined callees, file and line. */
#ifndef PHOST_DRAFT_SYMBOLS_H
#define PHOST_DRAFT_SYMBOLS_H

#include "../plugin.h"
#include "../stack.h"

#define PHOST_SYMBOLS_ID "phost.draft.symbols/1"

enum { PHOST_RESOLVE_INLINES = 1, PHOST_RESOLVE_LINES = 2 };

/* Its strings are untrusted text, and live until the instance closes. */
typedef struct phost_location {
  const char* symbol;     /* demangled; null if the address lies in no symbol */
  const char* file;       /* or null */
  const char* object;     /* replaces the object's path, as for a kernel module; usually null */
  uint64_t symbol_offset; /* of the frame's address in the function that really holds it */
  uint32_t line;          /* or 0 */
  uint32_t inlined;       /* 1 for all but the last location of a frame */
} phost_location;

/* An instance is used by one thread at a time. */
typedef struct phost_symbols {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Writes a frame's locations, innermost first, and returns how many: at least 1, and at most
   * `capacity`. The answer depends on `time_ns` for generated code only, so callers cache the
   * others. `detail` holds PHOST_RESOLVE_* bits. */
  uint32_t (*resolve)(void* instance, const phost_frame* frame, uint64_t time_ns, uint32_t detail,
                      phost_location* out, uint32_t capacity);
  /* Reads the build-id of the file that stands for an object. Its length is 0 if there is none. */
  void (*build_id)(void* instance, const phost_object* object, phost_build_id* out);
  void (*close)(void* instance);
} phost_symbols;

#endif
