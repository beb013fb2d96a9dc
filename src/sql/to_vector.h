#ifndef HL_SQL_TO_VECTOR_H
#define HL_SQL_TO_VECTOR_H

/* Our columns into DuckDB's vectors. */

#include "columns/column.h"
#include "sql/duckdb.h"

/* The caller destroys the result. */
duck_type *hl_duck_type_of(const hl_field *field);

/* Fills a fresh vector of the field's type with `count` rows, at least one, from `start` on. Strings are not copied, so
 * `column` must live until DuckDB asks for its next chunk. Text that is not UTF-8 is HL_CORRUPT. */
HL_MUST_USE hl_status hl_vector_fill(duck_vector *vector, const hl_column *column, const hl_field *field, size_t start,
                                     size_t count, hl_error *err);

#endif
