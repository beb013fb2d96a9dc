#ifndef HL_WRITE_SORT_MERGE_H
#define HL_WRITE_SORT_MERGE_H

/* The sorter's spilled runs, and merging them. */

#include "base/local_file.h"
#include "columns/column.h"

/* The children of a keyed batch. */
enum {
    HL_SORT_ROWS,
    HL_SORT_KEYS, /* Bytes that compare as the rows do. */
    HL_SORT_PARTS,
};

/* Runs of keyed batches, one after the other. A zeroed one is empty. */
typedef struct hl_sort_runs {
    hl_spill spill;
    HL_VEC(uint64_t) ends;
    hl_buf scratch;
} hl_sort_runs;

/* Adds to the run that is being written. A merge holds one such batch of each run in memory. */
HL_MUST_USE hl_status hl_sort_runs_append(hl_sort_runs *runs, const hl_batch *keyed, hl_error *err);
void hl_sort_runs_end_run(hl_sort_runs *runs);
void hl_sort_runs_free(hl_sort_runs *runs);

typedef struct hl_sort_merge hl_sort_merge;

/* Merges `count` runs from `first` on; of equal rows, the earlier run's comes first. Borrows `runs`. */
hl_sort_merge *hl_sort_merge_new(const hl_sort_runs *runs, size_t first, size_t count);

/* Replaces *out, freeing what it held, by a keyed batch of at most `limit` rows and about `bytes`; none at the end. */
HL_MUST_USE hl_status hl_sort_merge_next(hl_sort_merge *merge, size_t limit, size_t bytes, hl_batch *out,
                                         hl_error *err);

/* Accepts NULL. */
void hl_sort_merge_free(hl_sort_merge *merge);

#endif
