#ifndef HL_SQL_TRANSFORM_LOOKUPS_H
#define HL_SQL_TRANSFORM_LOOKUPS_H

/* The files that a transform joins with. */

#include "base/text.h"
#include "sql/syntax.h"

/* Reads each file that `tree` names into a table, so that it is parsed once and cannot change during the run, and makes
 * `tree` name that table. Appends the tables' column names to `columns`. */
HL_MUST_USE hl_status hl_lookups_load(hl_engine *engine, json_t *tree, hl_names *columns, hl_error *err);

#endif
