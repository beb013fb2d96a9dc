#ifndef HL_READ_CHANGES_H
#define HL_READ_CHANGES_H

/* What an incremental query selects: some commits, the file groups that they wrote, and the rows that bear their times.
 */

#include "columns/predicate.h"
#include "table/commit.h"

/* A zeroed one selects nothing, and is safe to free. */
typedef struct hl_changes {
    hl_time after;       /* If set, every commit later than this is selected, */
    hl_timeline commits; /* and otherwise these are. */
    bool has_all_groups; /* Some are archived, so any file group may hold their rows. */
    json_t *groups;      /* Otherwise: by partition, an object whose keys are file ids. */
} hl_changes;

/* Works out the file groups, once `after` or `commits` is filled. `as_of` may be NULL. */
HL_MUST_USE hl_status hl_changes_locate(hl_changes *changes, hl_table *table, const hl_timeline *timeline,
                                        const hl_time *as_of, hl_error *err);

/* Appends the partitions that hold the file groups, sorted. Not if `has_all_groups`. */
void hl_changes_list_partitions(const hl_changes *changes, hl_names *out);
bool hl_changes_has_group(const hl_changes *changes, const hl_file_slice *slice);

/* Holds for every selected row. It borrows `changes` and `value`, which it fills. */
hl_predicate hl_changes_predicate(const hl_changes *changes, hl_scalar *value);

/* Puts into `rows`, which has room for them all, the positions of the selected commit times; returns how many. */
size_t hl_changes_select(const hl_changes *changes, const hl_column *commit_times, uint32_t *rows);

void hl_changes_free(hl_changes *changes);

#endif
