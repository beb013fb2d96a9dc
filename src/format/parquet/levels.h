#ifndef HL_FORMAT_PARQUET_LEVELS_H
#define HL_FORMAT_PARQUET_LEVELS_H

/* Parquet stores only the leaves of a schema. Levels beside each leaf say where its nulls and lists were. */

#include "columns/column.h"
#include "format/parquet/runs.h"

typedef struct hl_leaf {
    const hl_field *schema; /* Borrowed, as `field` is. */
    const hl_field *field;
    HL_VEC(size_t) path; /* The child to take at each step from the schema. */
    uint16_t max_definition;
    uint16_t max_repetition;
} hl_leaf;

typedef HL_VEC(hl_leaf) hl_leaves;

/* Appends the leaves in the file's order. The caller frees each `path`. */
void hl_leaves_of(const hl_field *schema, hl_leaves *out);

const hl_column *hl_leaf_column(const hl_leaf *leaf, const hl_batch *rows);

typedef struct hl_levels {
    hl_runs definitions;
    hl_runs repetitions; /* Empty if the leaf is in no list. */
} hl_levels;

typedef HL_VEC(uint32_t) hl_value_rows;

/* Appends the levels for `count` rows from `start`, and where their values are in the leaf's column. A null in a field
 * that is not nullable is HL_BAD_INPUT. */
HL_MUST_USE hl_status hl_levels_add(hl_levels *levels, const hl_leaf *leaf, const hl_batch *rows, size_t start,
                                    size_t count, hl_value_rows *values, hl_error *err);

/* Appends the levels as a data page opens with them. */
void hl_levels_encode(const hl_levels *levels, const hl_leaf *leaf, hl_buf *out);

#endif
