#ifndef HL_SQL_TRANSFORM_SOURCE_H
#define HL_SQL_TRANSFORM_SOURCE_H

/* The table `source`: decoded rows, then the hidden columns. */

#include "base/text.h"
#include "sql/engine.h"
#include "sql/transform.h"

#define HL_SOURCE_NAME "source"
#define HL_ORIGIN_COLUMN "_hoodlet_origin" /* The row's number in its batch. */

/* The child of this name in any case, as DuckDB finds it, or -1. */
ptrdiff_t hl_source_field_index(const hl_field *schema, const char *name);

/* Appends the origin, and those `_kafka_*` columns that `schema` has no field for. */
void hl_source_list_hidden(const hl_field *schema, hl_names *out);

/* Borrows `schema`, which is read whenever a statement is prepared or run. */
HL_MUST_USE hl_status hl_source_register(hl_engine *engine, const hl_field *schema, hl_error *err);

/* The rows that statements on this thread see from now on; `input` may be NULL if there are none. The engine must have
 * no threads of its own. */
void hl_source_lend(const hl_transform_input *input, size_t start, size_t end);

#endif
