#ifndef HL_SQL_CHANGE_QUERY_H
#define HL_SQL_CHANGE_QUERY_H

/* The query that gives the rows which a change writes. For DELETE and UPDATE, its last two columns are the stored
 * record key and partition path. */

#include "columns/field.h"
#include "sql/change.h"
#include "table/config.h"

/* Checks the change's columns against the table's `schema`, and appends the query. */
HL_MUST_USE hl_status hl_change_query(const hl_change *change, const hl_field *schema, const hl_table_config *config,
                                      hl_buf *out, hl_error *err);

/* The query's columns, `given`, named after those of `schema` that they go to. Those that go to none are left out, and
 * flagged in `is_aside`, which has an entry for each. The caller owns *out, even on failure. */
HL_MUST_USE hl_status hl_change_name_columns(const hl_change *change, const hl_field *schema, const hl_field *given,
                                             bool *is_aside, hl_field *out, hl_error *err);

#endif
