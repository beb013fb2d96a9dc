#ifndef HL_OUTPUT_PRINTABLE_H
#define HL_OUTPUT_PRINTABLE_H

/* Users' text as a terminal shows it. */

#include "base/buf.h"

/* Appends `text`, with escapes for what a terminal would act on or could not show. Text wider than `max_width` columns
 * is cut between characters and ends in an ellipsis. Returns the columns that it takes. */
size_t hl_printable_append(hl_view text, size_t max_width, hl_buf *out);

#endif
