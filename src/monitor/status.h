#ifndef HL_MONITOR_STATUS_H
#define HL_MONITOR_STATUS_H

/* The process and its pipelines at one moment, and the forms in which that is served. */

#include "monitor/vitals.h"

typedef struct hl_process_status {
    double now_s; /* Since 1970, as is the next. */
    double start_s;
    double cpu_s;
    uint64_t resident_bytes;
    uint64_t memory_limit_bytes;
    HL_VEC(hl_pipeline_status) pipelines;
} hl_process_status;

/* Prometheus's text format, version 0.0.4. */
void hl_status_print_metrics(const hl_process_status *status, hl_buf *out);

/* Unless `detailed` is NULL, only the pipeline of that name has its history, timeline, files, notes and settings. */
void hl_status_print_json(const hl_process_status *status, const char *detailed, hl_buf *out);

#endif
