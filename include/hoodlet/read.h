#ifndef HOODLET_READ_H
#define HOODLET_READ_H

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The rows of the table at `location`, in no particular order, as the options of the groups `query` and `read` ask.
 * What is read is fixed by this call; later commits do not show. The caller releases `out`, which is left released on
 * failure, and may do so before its end. */
HL_PUBLIC HL_MUST_USE hl_status hl_read(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                                        hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
