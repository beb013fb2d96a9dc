#ifndef HL_DECODE_TIME_TEXT_H
#define HL_DECODE_TIME_TEXT_H

/* Dates and times in the spellings that can only mean one thing. */

#include "base/time_pattern.h"

typedef enum hl_time_fit {
    HL_TIME_IS_DATE, /* Without a time of day. */
    HL_TIME_IS_TIMESTAMP,
    HL_TIME_MALFORMED,
    HL_TIME_AMBIGUOUS, /* Such as 01/02/2024. */
    HL_TIME_UNREAL,    /* Such as 30 February. */
    HL_TIME_TOO_FINE,  /* It has nanoseconds. */
} hl_time_fit;

/* A date (2024-03-01, 2024/3/1, 1.3.2024, 1 Mar 2024, March 1, 2024, or in Chinese), then perhaps a time of day, AM or
 * PM, and an offset. */
hl_time_fit hl_time_text_parse(hl_view text, hl_written_time *out);

#endif
