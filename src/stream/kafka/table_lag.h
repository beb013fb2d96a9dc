#ifndef HL_STREAM_KAFKA_TABLE_LAG_H
#define HL_STREAM_KAFKA_TABLE_LAG_H

/* A table's lag, from its commits and Kafka alone, whether or not a stream is running. */

#include "inspect/inspect.h"

/* The report of `describe`. If Kafka cannot tell, that is a warning, since the rest is still worth having. */
hl_report hl_report_table_and_lag;

#endif
