#ifndef HL_SERVICES_HIVE_FOLDERS_H
#define HL_SERVICES_HIVE_FOLDERS_H

/* Which partitions a table has gained and lost. A partition is live while it has a file group. */

#include <stdatomic.h>

#include "table/timeline.h"

/* How far a catalog has followed a timeline: the greatest of each time among the completed writes. */
typedef struct hl_hive_mark {
    hl_time instant;
    hl_time completed;
} hl_hive_mark;

hl_hive_mark hl_hive_mark_of(const hl_timeline *timeline);
bool hl_hive_mark_equal(const hl_hive_mark *a, const hl_hive_mark *b);

/* Whether the instant is a completed write that the mark does not cover. */
bool hl_hive_is_past_mark(const hl_instant *instant, const hl_hive_mark *mark);

typedef struct hl_hive_folders {
    bool is_whole;    /* `live` lists every partition, and not only those that have changed. */
    hl_names live;    /* Sorted. */
    hl_names emptied; /* Unless `is_whole`. */
} hl_hive_folders;

/* Reads only the commits past `mark`. If the timeline does not hold the mark, as after archiving or a restore, it lists
 * the whole table. The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_hive_folders_since(hl_table *table, const hl_timeline *timeline, const hl_hive_mark *mark,
                                            const atomic_bool *is_cancelled, hl_hive_folders *out, hl_error *err);

/* Sorts `folders` into live and emptied by the timeline as it is now. The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_hive_folders_recheck(hl_table *table, const hl_names *folders, const atomic_bool *is_cancelled,
                                              hl_hive_folders *out, hl_error *err);

bool hl_hive_folder_is_live(const hl_hive_folders *folders, const char *folder);
void hl_hive_folders_free(hl_hive_folders *folders);

#endif
