#ifndef HL_SQL_FROM_VECTOR_H
#define HL_SQL_FROM_VECTOR_H

/* DuckDB's results into our columns, without loss. */

#include "base/text.h"
#include "columns/column.h"
#include "sql/duckdb.h"

/* How the vectors of one type are stored. Its children match those of the field that was made with it. */
typedef struct hl_vector_layout {
    duck_type_id type;
    duck_type_id storage; /* The integer type behind a decimal or an enum; otherwise `type`. */
    size_t array_size;
    hl_names enum_values;
    struct hl_vector_layout *children;
    size_t child_count;
} hl_vector_layout;

/* Both outputs start zeroed, and are the caller's to free even on failure. */
HL_MUST_USE hl_status hl_vector_layout_of_result(duck_result *result, hl_vector_layout *layout, hl_field *schema,
                                                 hl_error *err);
void hl_vector_layout_free(hl_vector_layout *layout);

/* Appends `count` rows of a flat vector, from `start` on. After a failure the column can only be freed. */
HL_MUST_USE hl_status hl_column_append_vector(hl_column *column, const hl_vector_layout *layout, duck_vector *vector,
                                              size_t start, size_t count, hl_error *err);

#endif
