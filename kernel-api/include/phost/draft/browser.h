/* Browsing an outline on the terminal. The host says what the lines are and what its own keys do.
 * The browser draws, moves, opens, closes and searches. One thread at a time.
 *
 * All text is UTF-8 without control characters, and never null.
 */
#ifndef PHOST_DRAFT_BROWSER_H
#define PHOST_DRAFT_BROWSER_H

#include "../plugin.h"

#define PHOST_BROWSER_ID "phost.draft.browser/1"

enum {
  PHOST_LINE_OPENS = 1, /* it has lines below it */
  PHOST_LINE_WARM = 2,
  PHOST_LINE_HOT = 4,
  PHOST_LINE_START = 8 /* a new page opens with the cursor here */
};

typedef struct phost_outline_line {
  uint32_t size;
  uint32_t flags;
  const char* text;
  const char* name; /* what a search looks at */
  const char* key;  /* tells it from its siblings, and stays the same when the page is renewed */
} phost_outline_line;

typedef struct phost_outline_page {
  uint32_t size;
  /* How many pages lie beneath this one. The browser remembers where the user was in each. */
  uint32_t depth;
  /* Changes when the lines do, which ends the life of the earlier ones. */
  uint64_t revision;
  const char* title;
  const char* heading;
  const char* message; /* an answer to the last key, or empty */
  const char* keys;    /* lines of help for the host's own keys, with newlines between them */
} phost_outline_page;

enum { PHOST_KEY_BACK = 27 };

typedef struct phost_outline phost_outline;
struct phost_outline {
  uint32_t size;
  uint32_t reserved;
  /* The page's text lives until the next `press`, or the end of the turn. */
  void (*describe)(phost_outline* outline, phost_outline_page* page);
  /* The index-th line below a parent, which is null for the top level. Null past the last. */
  const phost_outline_line* (*line)(phost_outline* outline, const phost_outline_line* parent,
                                    uint64_t index);
  /* An ASCII key that is not the browser's own, with the line at the cursor or null. */
  void (*press)(phost_outline* outline, uint32_t key, const phost_outline_line* line);
};

typedef struct phost_browser {
  uint32_t size;
  uint32_t reserved;
  /* Takes over the terminal. What is written to standard error meanwhile appears at `close`. */
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* Shows the outline, waits up to `wait_ms` for keys, and handles those that came. Sets `done`
   * to 1 once the user has left or the terminal is gone. */
  phost_status (*turn)(void* instance, phost_outline* outline, uint32_t wait_ms, uint32_t* done,
                       phost_error* error);
  void (*close)(void* instance);
} phost_browser;

#endif
