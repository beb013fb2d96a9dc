#ifndef HL_READ_ROW_STREAM_H
#define HL_READ_ROW_STREAM_H

/* A whole read as one stream, which owns all that it needs: the options of group `read` on top of a scan. */

#include "hoodlet/arrow.h"
#include "read/scan.h"

/* The caller releases `out`, which is zeroed on failure. */
HL_MUST_USE hl_status hl_row_stream_open(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                                         hl_error *err);

/* The same for one of several reads that share a limit. Takes `snapshot`, even on failure; borrows `rows_left`, and
 * counts it down. */
HL_MUST_USE hl_status hl_row_stream_over(hl_snapshot *snapshot, const hl_options *options, size_t *rows_left,
                                         struct ArrowArrayStream *out, hl_error *err);

/* SIZE_MAX if the options set none. */
size_t hl_row_stream_limit(const hl_options *options);

#endif
