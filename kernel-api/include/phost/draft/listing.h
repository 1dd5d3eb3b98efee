/* A function's instructions, with the source lines that they came from. */
#ifndef PHOST_DRAFT_LISTING_H
#define PHOST_DRAFT_LISTING_H

#include "../object.h"
#include "../plugin.h"

#define PHOST_LISTING_ID "phost.draft.listing/1"

/* Its strings are untrusted text. */
typedef struct phost_instruction {
  uint32_t size;
  uint32_t length;
  uint64_t offset;  /* in the object's file */
  uint64_t address; /* as the linker gave it */
  const char* text;
  const char* inlined; /* the innermost function that was inlined here, or null */
  const char* file;    /* or null */
  const char* source;  /* the text of the line, or null if the file cannot be read */
  uint32_t line;
  uint32_t reserved;
} phost_instruction;

enum { PHOST_LISTING_SOURCE = 1, PHOST_LISTING_INTEL_SYNTAX = 2 };

typedef struct phost_listing_request {
  uint32_t size;
  uint32_t flags;
  const phost_object* object;
  uint64_t start; /* the function's offset in the file */
  /* Offsets in the function at which instructions are known to start, in ascending order. */
  const uint64_t* known;
  uint64_t known_count;
  /* Takes the instructions in order. Each lives during the call. */
  void (*put)(void* context, const phost_instruction* instruction);
  void* context;
} phost_listing_request;

/* An instance is used by one thread at a time. */
typedef struct phost_listing {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  phost_status (*list)(void* instance, const phost_listing_request* request, phost_error* error);
  void (*close)(void* instance);
} phost_listing;

#endif
