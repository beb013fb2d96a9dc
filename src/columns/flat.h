#ifndef HL_COLUMNS_FLAT_H
#define HL_COLUMNS_FLAT_H

/* Columns without their own memory: for passing rows on without a copy, and for spilling them. */

#include "columns/column.h"

/* A read-only column over the buffers of `column`, which must outlive it. It is freed like any other. */
hl_column hl_column_borrow(const hl_column *column);

/* Appends the column in a form that only this process reads back. */
void hl_column_flatten(const hl_column *column, hl_buf *out);

/* A read-only column over the result of hl_column_flatten, which must outlive it and be aligned as malloc aligns. */
hl_column hl_column_unflatten(hl_view bytes);

/* Makes room in `column` for about `times` as much as `model` holds, so that filling it does not copy. */
void hl_column_reserve_like(hl_column *column, const hl_column *model, double times);

#endif
