#ifndef HL_BASE_CALENDAR_H
#define HL_BASE_CALENDAR_H

/* The proleptic Gregorian calendar, without the locks and zone look-ups of timegm: these run once a record. */

#include <stdbool.h>
#include <stdint.h>

#define HL_MICROS_PER_SECOND INT64_C(1000000)
#define HL_MICROS_PER_DAY (86400 * HL_MICROS_PER_SECOND)

typedef struct hl_civil_time {
    int year, month, day; /* Months and days count from 1. */
    int hour, minute, second, micros;
} hl_civil_time;

static inline int64_t hl_floor_div(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

hl_civil_time hl_civil_from_days(int64_t days_since_1970);
hl_civil_time hl_civil_from_micros(int64_t micros_since_1970);

/* False for 30 February, hour 24 and the like. */
bool hl_civil_is_valid(const hl_civil_time *time);
int64_t hl_civil_to_days(const hl_civil_time *time);
int64_t hl_civil_to_micros(const hl_civil_time *time);

#endif
