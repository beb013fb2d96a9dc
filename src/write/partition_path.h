#ifndef HL_WRITE_PARTITION_PATH_H
#define HL_WRITE_PARTITION_PATH_H

/* A row's folder, spelt as Java's key generators spell it. */

#include "columns/path.h"
#include "write/time_partition.h"

typedef struct hl_partition_spelling {
    hl_field_paths fields;
    HL_VEC(bool) is_time; /* For each field. */
    hl_time_partition *time_format;
    bool is_hive_style;
    bool is_url_encoded;
} hl_partition_spelling;

/* Appends bytes that two rows share only if they share a folder. It is cheaper than the path, and checks nothing. */
void hl_partition_append_identity(const hl_partition_spelling *spelling, const hl_batch *rows, size_t row, hl_buf *out);

/* Appends the path. If a value cannot name a folder inside the table, HL_BAD_INPUT, naming field and value. */
HL_MUST_USE hl_status hl_partition_append_path(const hl_partition_spelling *spelling, const hl_batch *rows, size_t row,
                                               hl_buf *out, hl_error *err);

#endif
