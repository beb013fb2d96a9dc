#ifndef HL_METADATA_STAT_RANGE_H
#define HL_METADATA_STAT_RANGE_H

/* What stored statistics prove of a column's values, which is often less than they claim. */

#include "columns/predicate.h"
#include "metadata/record.h"

/* Java takes a base file's from its footer and a log's from its records, and adds those up for a partition. */
typedef enum hl_stat_source {
    HL_STATS_OF_BASE_FILE,
    HL_STATS_OF_LOG,
    HL_STATS_OF_PARTITION,
} hl_stat_source;

/* `type` is the column's, today. The result borrows what `stats` borrows. */
hl_value_range hl_stat_range(const hl_column_stats *stats, hl_stat_source source, hl_type type);

#endif
