#ifndef HL_SQL_TRANSFORM_H
#define HL_SQL_TRANSFORM_H

/* `--sql`: one statement that turns decoded rows into the rows to store. Every row that it gives is traced to the row
 * that it came from, so its result does not depend on how the input is cut into batches. */

#include "base/runtime.h"
#include "columns/column.h"

typedef struct hl_transform hl_transform;

/* Parses the statement, refuses one that cannot work row by row, and reads its look-up files; a fault in it is
 * HL_BAD_OPTION. Without `--sql`, *out is NULL and DuckDB is not loaded. Borrows `runtime`. The caller owns *out. */
HL_MUST_USE hl_status hl_transform_open(const hl_options *options, const hl_runtime *runtime, hl_transform **out,
                                        hl_error *err);

/* Accepts NULL. */
void hl_transform_free(hl_transform *transform);

/* The columns of a table that the statement neither makes itself nor takes from inside a field of `inferred`, and so
 * must find at the top of its input. The caller owns the result. */
hl_field hl_transform_passed_fields(const hl_transform *transform, const hl_field *table_schema,
                                    const hl_field *inferred);

/* Checks the statement's names and types against the decoded rows' schema, which it copies; a fault is HL_BAD_OPTION.
 * Call it again when the schema changes, while no thread applies the transform. Times without a zone are in
 * `timezone`. */
HL_MUST_USE hl_status hl_transform_bind(hl_transform *transform, const hl_field *input, const char *timezone,
                                        hl_error *err);

/* Of the rows that it gives. Borrowed until the next bind. */
const hl_field *hl_transform_schema(const hl_transform *transform);

/* The `_kafka_*` columns of one row. */
typedef struct hl_kafka_columns {
    hl_view key; /* NULL data for a null key. */
    const char *topic;
    int32_t partition;
    int64_t offset;
    int64_t timestamp_ms; /* Negative if the message has none. */
} hl_kafka_columns;

/* Decoded rows, one for each message. It borrows everything. */
typedef struct hl_transform_input {
    const hl_batch *rows;
    /* Hears, once, of a row on which the statement fails. HL_OK goes on without it, and anything else stops. */
    hl_status (*reject)(void *context, size_t row, const char *reason, hl_error *err);
    /* Called only if the statement names a `_kafka_*` column. If NULL, as for files, they are all null. */
    hl_kafka_columns (*describe)(void *context, size_t row);
    void *context;
} hl_transform_input;

/* A zeroed one is empty. It keeps its memory from one use to the next. */
typedef struct hl_transformed {
    hl_batch rows;
    HL_VEC(uint32_t) origins; /* For each row, the input row that it came from; they never decrease. */
    size_t end;               /* The input rows before this one are dealt with. */
    size_t filtered;          /* Input rows that gave no row, and were not rejected. */
    uint64_t binding;         /* Private: which bind `rows` was made for. */
} hl_transformed;

void hl_transformed_free(hl_transformed *transformed);

/* Replaces *out by what becomes of the input's rows from `start` on. If they multiply past its share of memory it ends
 * early, after one row at least: use *out, then go on from `out->end`. Any number of threads may call it at once. */
HL_MUST_USE hl_status hl_transform_apply(hl_transform *transform, const hl_transform_input *input, size_t start,
                                         hl_transformed *out, hl_error *err);

#endif
