#ifndef HL_BASE_TIME_PATTERN_H
#define HL_BASE_TIME_PATTERN_H

/* Date and time patterns in the letters that Java, Joda and Spark share: y u Y (year), M (month; MMM and MMMM in
 * English), d, D (day of the year), E (weekday), H k h K a, m, s, S (fraction), Z X x (offset), 'quoted text', and
 * [optional parts]. Any thread may use a pattern. */

#include "base/zone.h"

typedef struct hl_time_pattern hl_time_pattern;

/* A letter that is not supported is HL_BAD_OPTION, naming it. The caller owns *out. */
HL_MUST_USE hl_status hl_time_pattern_compile(const char *text, hl_time_pattern **out, hl_error *err);

/* Accepts NULL. */
void hl_time_pattern_free(hl_time_pattern *pattern);

/* Appends the instant as the clocks of `zone` show it. */
void hl_time_pattern_format(const hl_time_pattern *pattern, int64_t utc_micros, const hl_zone *zone, hl_buf *out);

/* A time as it was written. */
typedef struct hl_written_time {
    int64_t local_micros;
    bool has_offset;
    int32_t offset_seconds;
} hl_written_time;

/* False unless all of `text` fits the pattern and is a real date. What the pattern lacks is taken from 1970-01-01
 * 00:00:00. Only a pattern with more than six S takes more than six digits of a second, and drops the rest. */
bool hl_time_pattern_parse(const hl_time_pattern *pattern, hl_view text, hl_written_time *out);

/* Takes an English month name, whole or its first three letters, off the front of `text`. */
bool hl_time_take_month_name(hl_view *text, int *month);

/* `zone` applies if the text named no offset. */
static inline int64_t hl_written_time_to_utc(const hl_written_time *time, const hl_zone *zone)
{
    return time->has_offset ? time->local_micros - time->offset_seconds * INT64_C(1000000)
                            : hl_zone_to_utc(zone, time->local_micros);
}

#endif
