#ifndef HL_SQL_ASSIGN_H
#define HL_SQL_ASSIGN_H

/* What a query gives, into the types of a table. DuckDB's casts round, and drop the fields of structs; this never does.
 */

#include "base/zone.h"
#include "columns/column.h"

/* Turns `column`, made for `from`, into one for `to`, in place. Members of structs match by name in any case, and
 * missing ones are null. Times without a zone are in `zone`, which is borrowed. A value that would change is
 * HL_BAD_INPUT, naming field, value and type; the column can then only be freed. */
HL_MUST_USE hl_status hl_column_assign(hl_column *column, const hl_field *from, const hl_field *to, hl_zone *zone,
                                       hl_error *err);

/* The child with exactly this name, or else with this name in another case, or NULL. */
const hl_field *hl_field_child_any_case(const hl_field *parent, const char *name);

#endif
