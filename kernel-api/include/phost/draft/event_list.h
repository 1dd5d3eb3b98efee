/* What can be counted or sampled here. */
#ifndef PHOST_DRAFT_EVENT_LIST_H
#define PHOST_DRAFT_EVENT_LIST_H

#include "../plugin.h"

/* Each implementation lists one class of events, and is named after it, as "tracepoint" is. */
#define PHOST_EVENT_LIST_ID "phost.draft.event-list/1"
/* The same table, for metrics. */
#define PHOST_METRIC_LIST_ID "phost.draft.metric-list/1"

/* Untrusted text. Any member but `name` and `type` may be null or empty. */
typedef struct phost_listed_event {
  uint32_t size;
  uint32_t reserved;
  const char* name;
  const char* type; /* such as "Software event" */
  const char* alias;
  const char* pmu;
  const char* description;
  const char* encoding; /* the same event as PMU/TERMS/ */
  const char* scale_unit;
  const char* expression; /* of a metric */
  const char* groups;     /* a metric's, between semicolons */
} phost_listed_event;

typedef struct phost_event_sink {
  /* Whether the name is asked for. A lister may ask, to spare itself a costly look at an event. */
  int32_t (*wants)(struct phost_event_sink* sink, const char* name);
  /* The event is valid during the call only. */
  void (*put)(struct phost_event_sink* sink, const phost_listed_event* event);
} phost_event_sink;

typedef struct phost_event_list {
  uint32_t size;
  uint32_t reserved;
  phost_status (*list)(const phost_host* host, phost_event_sink* sink, phost_error* error);
} phost_event_list;

#endif
