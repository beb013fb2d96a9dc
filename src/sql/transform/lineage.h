#ifndef HL_SQL_TRANSFORM_LINEAGE_H
#define HL_SQL_TRANSFORM_LINEAGE_H

/* Which columns a statement makes, and which it only passes on. */

#include "base/text.h"
#include "sql/syntax.h"

/* The field of `source` that the result's column `name` is a plain copy of, or -1 if it is not or may not be one. The
 * result must have no two columns of one name. */
ptrdiff_t hl_lineage_copied_field(const json_t *tree, const hl_field *source_schema, const char *name);

/* Appends the names that the statement gives to values of its own making, anywhere. */
void hl_lineage_list_made_names(json_t *tree, hl_names *out);

#endif
