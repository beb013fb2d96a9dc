#ifndef HL_SQL_TRANSFORM_TRACE_H
#define HL_SQL_TRANSFORM_TRACE_H

/* Makes a statement say which row of `source` each of its rows came from. That can be done only for a statement that
 * works row by row, which is also the only kind whose result is the same however the input is cut into batches. */

#include "sql/syntax.h"

/* Changes `tree` so that every SELECT on the way from `source` to the result also gives HL_ORIGIN_COLUMN, and `*`
 * leaves the hidden columns out. A statement that does not work row by row is HL_BAD_OPTION, with the reason. */
HL_MUST_USE hl_status hl_trace_origins(json_t *tree, const hl_field *source_schema, hl_error *err);

/* An aggregate without GROUP BY shows only when the traced statement is bound. This rewords DuckDB's error for it. */
void hl_trace_explain_failure(hl_error *err);

#endif
