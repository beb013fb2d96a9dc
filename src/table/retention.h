#ifndef HL_TABLE_RETENTION_H
#define HL_TABLE_RETENTION_H

/* How far back a table can still be read, given what its cleans have removed. */

#include "table/timeline.h"

/* HL_NOT_FOUND, naming the earliest instant that can still be read, if files needed as of `time` may be gone. A clean
 * that is still pending counts, and a savepointed commit stays readable. */
HL_MUST_USE hl_status hl_timeline_check_retained(hl_table *table, const hl_timeline *timeline, const hl_time *time,
                                                 hl_error *err);

/* Active commits from *out on have all their files. It is not set if no clean says otherwise. */
HL_MUST_USE hl_status hl_timeline_earliest_retained(hl_table *table, const hl_timeline *timeline, hl_time *out,
                                                    hl_error *err);

#endif
