#ifndef HL_READ_COMBINE_H
#define HL_READ_COMBINE_H

/* Rows that are made of several records: from partial log blocks, or under a rule that fills gaps from the loser. */

#include "read/settle.h"

typedef struct hl_combiner hl_combiner;

/* Borrows all its arguments. The caller owns the result. */
hl_combiner *hl_combiner_new(const hl_merge_request *request, hl_slice_sources *sources,
                             const hl_settlement *settlement);

/* Replaces *out, freeing what it held, by one row for each of the next chains; none at the end. */
HL_MUST_USE hl_status hl_combiner_next(hl_combiner *combiner, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_combiner_free(hl_combiner *combiner);

#endif
