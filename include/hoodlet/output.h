#ifndef HOODLET_OUTPUT_H
#define HOODLET_OUTPUT_H

#include "hoodlet/arrow.h"
#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes `rows` to the open file `fd` in the format of the option `output`: by default a table on a terminal, and JSON
 * lines anywhere else. Takes `rows`, even on failure. If one of Hoodlet's own streams fails, that status is returned.
 * A pipe whose reader has gone gives HL_CANCELLED, provided that the process ignores SIGPIPE. */
HL_PUBLIC HL_MUST_USE hl_status hl_rows_print(struct ArrowArrayStream *rows, const hl_options *options, int fd,
                                              hl_error *err);

/* Fills `err` with why `get_next` of a stream failed. Arrow's error codes cannot tell the statuses of Hoodlet's own
 * streams apart; any other stream gives HL_IO. */
HL_PUBLIC void hl_rows_error(struct ArrowArrayStream *rows, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
