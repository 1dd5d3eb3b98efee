/* Figures that are computed from counts. */
#ifndef PHOST_DRAFT_METRICS_H
#define PHOST_DRAFT_METRICS_H

#include "../plugin.h"
#include "target.h"

#define PHOST_METRICS_ID "phost.draft.metrics/1"

/* Lives until its instance closes. */
typedef struct phost_metric {
  uint32_t size;
  uint32_t event_count;
  const char* name;
  const char* unit;          /* or "" */
  const char* const* events; /* what has to be counted, in perf's syntax */
  /* Takes a value for each event, not scaled to its unit, or NaN where there is none. */
  double (*evaluate)(const struct phost_metric* metric, const double* values);
} phost_metric;

/* One thread at a time. */
typedef struct phost_metrics {
  uint32_t size;
  uint32_t reserved;
  phost_status (*open)(const phost_host* host, void** instance, phost_error* error);
  /* The metric or the group of this name, as it is computed for a target. The array lives until
   * the next call. */
  phost_status (*select)(void* instance, const char* name, const phost_target* target,
                         const phost_metric* const** metrics, uint64_t* count, phost_error* error);
  void (*close)(void* instance);
} phost_metrics;

#endif
