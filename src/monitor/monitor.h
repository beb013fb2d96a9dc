#ifndef HL_MONITOR_MONITOR_H
#define HL_MONITOR_MONITOR_H

/* `--metrics`: Prometheus's metrics, the probes and the status page, for some pipelines. */

#include "hoodlet/options.h"
#include "monitor/vitals.h"

typedef struct hl_monitor hl_monitor;

/* Listens where the option `metrics` says. Borrows `pipelines` and what they point to. The caller owns *out, which is
 * NULL on failure. */
HL_MUST_USE hl_status hl_monitor_start(const hl_options *options, hl_vitals *const *pipelines, size_t count,
                                       hl_monitor **out, hl_error *err);

/* Accepts NULL. */
void hl_monitor_stop(hl_monitor *monitor);

#endif
