#ifndef HL_TABLE_CLEAN_PLAN_H
#define HL_TABLE_CLEAN_PLAN_H

/* The records of a clean, for hl_instant_write. The caller owns what is returned. */

#include "table/commit.h"

/* `policy` is Java's name for it. `boundary` is the earliest commit to retain, if it is set. */
json_t *hl_clean_plan_encode(const hl_table *table, const hl_timeline *timeline, const char *policy,
                             const hl_time *boundary, const hl_written_files *files);

/* Appends the files that a plan of any version names. Sizes are left 0. */
void hl_clean_plan_list_files(const json_t *plan, hl_written_files *out);

/* For a clean that has removed the files of its plan. */
json_t *hl_clean_metadata_encode(const json_t *plan, const hl_time *time, const hl_written_files *files,
                                 int64_t duration_ms);

/* The earliest commit that a plan, or a finished clean, retains; not set under the policy of file versions. */
hl_time hl_clean_recorded_boundary(const json_t *clean);

#endif
