#ifndef HL_READ_QUERY_H
#define HL_READ_QUERY_H

/* The kind of query that the options of group `query` ask for, whether by our flags or by Spark's keys. */

#include "table/timeline.h"

typedef enum hl_metadata_use {
    HL_METADATA_UNUSED,
    HL_METADATA_WHERE_QUICKER,
    HL_METADATA_ALWAYS,
} hl_metadata_use;

typedef struct hl_query {
    hl_time as_of;
    hl_time begin; /* Set exactly if the query is incremental. */
    hl_time end;
    bool has_spark_bounds; /* Where the table has completion times, `begin` and `end` are such. */
    bool is_read_optimized;
    hl_metadata_use metadata_use;
} hl_query;

HL_MUST_USE hl_status hl_query_parse(const hl_options *options, hl_query *out, hl_error *err);

#endif
