#ifndef HL_COLUMNS_ARROW_SLICES_H
#define HL_COLUMNS_ARROW_SLICES_H

/* Cuts somebody else's array, which may be of any size, into slices that share its memory. */

#include <stddef.h>

#include "hoodlet/arrow.h"

/* A zeroed one has no rows left. */
typedef struct hl_arrow_slices {
    struct hl_shared_array *whole;
    size_t position;
    size_t rows_left;
} hl_arrow_slices;

/* Takes `array`, and frees what `slices` held. */
void hl_arrow_slices_start(hl_arrow_slices *slices, struct ArrowArray *array);

/* Up to `most_rows` of the rows that are left. The caller releases `out`, on any thread and at any time. */
void hl_arrow_slices_next(hl_arrow_slices *slices, size_t most_rows, struct ArrowArray *out);

void hl_arrow_slices_free(hl_arrow_slices *slices);

#endif
