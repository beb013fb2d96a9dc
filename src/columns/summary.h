#ifndef HL_COLUMNS_SUMMARY_H
#define HL_COLUMNS_SUMMARY_H

/* The bounds and counts of one column's values, in Spark's order: text by its bytes, and NaN above every number. */

#include "columns/path.h"

/* A string bound of so many bytes may have been cut. */
enum {
    HL_SUMMARY_LONGEST_BOUND = 1024
};

/* A zeroed one has seen nothing. */
typedef struct hl_summary {
    uint64_t row_count; /* Nulls included. */
    uint64_t null_count;
    uint64_t stored_bytes; /* In a Parquet file, */
    uint64_t plain_bytes;  /* and before compression. */
    bool has_bounds;
    hl_scalar min; /* Their bytes lie in the two buffers. */
    hl_scalar max;
    hl_buf min_bytes;
    hl_buf max_bytes;
} hl_summary;

/* Makes the bounds hold both values, which are not null and have the type of those before. Long strings are replaced by
 * short ones that lie outside them. */
void hl_summary_widen(hl_summary *summary, const hl_scalar *min, const hl_scalar *max);

/* A string column of length 1 stands for that value in every row. */
void hl_summary_add_rows(hl_summary *summary, const hl_field_path *path, const hl_batch *rows);

void hl_summary_add(hl_summary *summary, const hl_summary *other);
void hl_summary_free(hl_summary *summary);

#endif
