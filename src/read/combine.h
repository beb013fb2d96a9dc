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
void hl_combiner_free(hl_combiner *self);

/* Whether it is Debezium's stand-in for a large Postgres value that the change did not touch. */
static inline bool hl_is_unavailable(const hl_column *column, size_t row)
{
    return hl_type_is_bytes(column->type) && !hl_column_is_null(column, row) &&
           hl_view_equal(hl_column_view(column, row), hl_view_of("__debezium_unavailable_value"));
}

#endif
