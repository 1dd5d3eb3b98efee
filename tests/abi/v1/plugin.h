/* What a plugin exports, and what the host offers it. */
#ifndef PHOST_PLUGIN_H
#define PHOST_PLUGIN_H

#include "error.h"

/* One implementation of an interface. */
typedef struct phost_interface {
  const char* id;    /* such as "phost.unwinder/1" */
  const char* name;  /* tells it from other implementations of that id, such as "dwarf" */
  const void* table; /* the struct that the id's header defines */
} phost_interface;

/* Valid, like every table and string that it returns, until the process ends. Any thread. */
typedef struct phost_host {
  uint32_t size;
  uint32_t version; /* the host's PHOST_HOST_VERSION */
  /* Finds an implementation, loading its plugin if need be. A null name accepts any. */
  phost_status (*find)(const struct phost_host* host, const char* id, const char* name,
                       const void** table, phost_error* error);
  /* The index-th implementation of an id, or null past the last. */
  const phost_interface* (*enumerate)(const struct phost_host* host, const char* id,
                                      uint32_t index);
  /* A user's setting, such as "symbols.symfs", or null if it is not set. */
  const char* (*setting)(const struct phost_host* host, const char* key);
  /* Tells the user one line on standard error. The host escapes it and drops repeats. */
  void (*note)(const struct phost_host* host, const char* message);
} phost_host;

typedef struct phost_plugin {
  uint32_t size;
  uint32_t oldest_host; /* the lowest PHOST_HOST_VERSION that has all that the plugin uses */
  const char* name;
  const char* version;
  const char* summary;
  const phost_interface* provides; /* ends with a null id */
  const char* const* needs;        /* ids that it may ask the host for; null, or ends with null */
} phost_plugin;

/* The one symbol that a plugin defines. It and all that it points to are constant. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((visibility("default"))) const phost_plugin phost_plugin_v1;
#ifdef __cplusplus
}
#endif

#endif
