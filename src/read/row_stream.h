#ifndef HL_READ_ROW_STREAM_H
#define HL_READ_ROW_STREAM_H

/* A whole read as one stream, which owns all that it needs: the options of group `read` on top of a scan. */

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

/* The caller releases `out`, which is zeroed on failure. */
HL_MUST_USE hl_status hl_row_stream_open(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                                         hl_error *err);

#endif
