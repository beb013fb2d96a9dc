#ifndef HL_TABLE_METADATA_TABLE_H
#define HL_TABLE_METADATA_TABLE_H

/* Hudi's metadata table, which we do not keep. Java trusts it and never asks whether it has kept up, so it must be gone
 * before our first change to the timeline. */

#include "table/timeline.h"

/* HL_UNSUPPORTED, naming its indexes, if there is one. */
HL_MUST_USE hl_status hl_metadata_table_check_absent(hl_table *table, hl_error *err);

/* As hl_table_check_writable, for a writer that will drop the metadata table. */
HL_MUST_USE hl_status hl_table_check_writable_once_dropped(hl_table *table, hl_error *err);

/* Removes it, or what an interrupted call left of it. It calls hl_table_update, whose conditions apply. */
HL_MUST_USE hl_status hl_metadata_table_drop(hl_table *table, const hl_timeline *timeline, hl_error *err);

#endif
