#ifndef HL_MONITOR_HEALTH_H
#define HL_MONITOR_HEALTH_H

/* Whether a pipeline is well, and if not, why. */

#include "monitor/readings.h"

typedef struct hl_health {
    const char *state; /* starting, healthy, degraded, stalled, failed or finished */
    bool is_ready;
    char reason[256]; /* One line; empty if there is nothing to explain. */
} hl_health;

hl_health hl_health_judge(const hl_readings *readings, int64_t now_us);

/* The age of the oldest message that is not in the table. */
int64_t hl_health_freshness_ms(const hl_readings *readings, int64_t now_us, int64_t now_ms);

#endif
