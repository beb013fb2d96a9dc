#ifndef HL_SQL_SPARK_TIME_H
#define HL_SQL_SPARK_TIME_H

/* What Spark's time functions are made of. Each takes (value, pattern, zone), where the value is text, a date or a
 * timestamp, and text that does not fit gives null. Without a pattern, text is read as Spark's CAST reads it.
 *
 *   _spark_instant, _spark_seconds, _spark_date   the value, read by the pattern
 *   _spark_text                                   the value, written by the pattern
 *   _spark_wall_clock                             the microseconds that the zone's clocks show */

#include "sql/engine.h"

typedef struct hl_spark_time hl_spark_time;

/* The caller frees the result, after the engine. */
hl_spark_time *hl_spark_time_register(hl_engine *engine);

/* Accepts NULL. */
void hl_spark_time_free(hl_spark_time *time);

#endif
