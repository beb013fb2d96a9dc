#ifndef HL_MONITOR_VITALS_H
#define HL_MONITOR_VITALS_H

/* Where a pipeline leaves its readings for the monitor's thread. The lock is held only to change or copy them, so no
 * client can keep a pipeline waiting. They last through the pipeline's restarts. Any thread. */

#include <pthread.h>

#include "base/log.h"
#include "monitor/health.h"
#include "storage/request_counts.h"

typedef struct hl_vitals {
    json_t *name;
    hl_log_scope scope; /* A thread that enters it has its warnings noted here. */
    hl_request_counts requests;
    pthread_mutex_t lock;
    hl_readings readings; /* Under the lock. */
} hl_vitals;

/* Copies `name`. The caller owns the result. */
hl_vitals *hl_vitals_new(const char *name);

/* Accepts NULL. */
void hl_vitals_free(hl_vitals *vitals);

/* Gives the readings to change, until hl_vitals_end. Nothing may be logged in between. */
hl_readings *hl_vitals_begin(hl_vitals *vitals);
void hl_vitals_end(hl_vitals *vitals);

/* A pipeline as one reply shows it. */
typedef struct hl_pipeline_status {
    json_t *name; /* Borrowed. */
    hl_health health;
    hl_readings readings;
} hl_pipeline_status;

/* The caller frees the readings of `out`. */
void hl_vitals_read(hl_vitals *vitals, hl_pipeline_status *out);

#endif
