#ifndef HL_WRITE_SORTER_H
#define HL_WRITE_SORTER_H

/* Sorts any number of rows in bounded memory: what does not fit is spilled as sorted runs, which are then merged. The
 * order is Spark's: ascending, nulls first, text by its bytes. Equal rows keep the order in which they came. */

#include <stdatomic.h>

#include "columns/path.h"

/* Used by one thread at a time. */
typedef struct hl_sorter hl_sorter;

/* Borrows `by`, which was found in the schema of the rows, and `is_cancelled`, which may be NULL. */
hl_sorter *hl_sorter_new(const hl_field_paths *by, size_t memory_bytes, const atomic_bool *is_cancelled);

/* Copies `rows`. A string column of length 1 stands for that value in every row. */
HL_MUST_USE hl_status hl_sorter_add(hl_sorter *sorter, const hl_batch *rows, hl_error *err);

/* Replaces *out, freeing what it held, by the next rows, at most `limit`; none at the end. After the first call, no
 * more may be added. */
HL_MUST_USE hl_status hl_sorter_next(hl_sorter *sorter, size_t limit, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_sorter_free(hl_sorter *sorter);

#endif
