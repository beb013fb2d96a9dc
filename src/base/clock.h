#ifndef HL_BASE_CLOCK_H
#define HL_BASE_CLOCK_H

#include <stdint.h>

/* The wall clock, from which instants are drawn. An interface, so that tests can make it jump. */
typedef struct hl_clock {
    int64_t (*now_ms)(struct hl_clock *self); /* Since 1970, in UTC. Any thread. */
} hl_clock;

hl_clock *hl_system_clock(void);

/* For durations and deadlines: never goes back. */
int64_t hl_monotonic_us(void);

void hl_sleep_ms(int64_t duration_ms);

#endif
