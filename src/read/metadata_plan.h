#ifndef HL_READ_METADATA_PLAN_H
#define HL_READ_METADATA_PLAN_H

/* Planning a scan from Hudi's metadata table. */

#include "read/snapshot.h"

/* Whether to plan from it without listing anything. */
bool hl_metadata_plan_beats_listing(const hl_snapshot *snapshot, size_t predicate_count);

/* Whether, having listed these slices, it is worth asking which of them the predicates rule out. */
bool hl_metadata_plan_beats_reading(const hl_snapshot *snapshot, size_t predicate_count, const hl_file_slices *slices);

/* After either said so: replaces *out by the slices to read. False, leaving it as it is, if the metadata table is stale
 * or damaged, which is logged. */
bool hl_metadata_plan(const hl_snapshot *snapshot, const hl_predicate *predicates, size_t predicate_count,
                      hl_file_slices *out);

#endif
