#ifndef HL_WRITE_METADATA_STAT_COLUMNS_H
#define HL_WRITE_METADATA_STAT_COLUMNS_H

/* The columns of which statistics are kept, and what one file holds in them. */

#include "columns/summary.h"

/* A zeroed one has none. */
typedef struct hl_stat_columns {
    hl_names names;
    hl_field_paths paths; /* One for each name, into the schema that they were found in. */
} hl_stat_columns;

/* Adds the column unless it is there already, or `stored`, which it borrows, has no plain value of that dotted name. */
void hl_stat_columns_add(hl_stat_columns *columns, const hl_field *stored, const char *name);
void hl_stat_columns_free(hl_stat_columns *columns);

/* One summary for each column, all empty. The caller frees them with hl_summaries_free. */
hl_summary *hl_summaries_new(const hl_stat_columns *columns);

/* Accepts NULL. */
void hl_summaries_free(hl_summary *summaries, size_t count);

#endif
