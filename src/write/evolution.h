#ifndef HL_WRITE_EVOLUTION_H
#define HL_WRITE_EVOLUTION_H

/* Fitting the input's schema to the table's. */

#include "columns/field.h"
#include "table/config.h"

/* Makes `table` hold all that `input` does. If `may_evolve`, new fields go last, at any depth, and types are promoted
 * as Hudi allows, except those of key, ordering and partition fields. Any other difference is HL_BAD_OPTION, naming the
 * field and both sides. Fields that the input lacks stay. On failure, `table` may be partly changed.
 * *outdates_files tells whether the version's Java reader would now fail on the files that are there. */
HL_MUST_USE hl_status hl_schema_absorb(hl_field *table, const hl_field *input, const hl_table_config *config,
                                       bool may_evolve, bool *outdates_files, hl_error *err);

#endif
