#ifndef HL_TABLE_PARTITION_VALUE_H
#define HL_TABLE_PARTITION_VALUE_H

/* What a partition's path says of the values in its partition columns. */

#include "columns/predicate.h"
#include "table/table.h"

/* False only if the path shows beyond doubt that no row of the partition meets all the predicates. */
bool hl_partition_may_match(const hl_table *table, const hl_field *schema, const char *partition,
                            const hl_predicate *predicates, size_t count);

/* Appends `text` with each %XX turned back into its byte. */
void hl_partition_unescape(hl_view text, hl_buf *out);

/* Whether the table keeps this column in its partition paths alone. */
bool hl_partition_column_is_dropped(const hl_table *table, const char *column);

/* Appends the partition's value of such a column, `count` times. HL_UNSUPPORTED if the path does not give it. */
HL_MUST_USE hl_status hl_partition_append_value(const hl_table *table, const char *partition, const hl_field *field,
                                                size_t count, hl_column *column, hl_error *err);

#endif
