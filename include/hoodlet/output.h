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

/* `text` made safe for a terminal: control characters and bytes that are not UTF-8 become escapes such as \n and \x1b.
 * The caller releases the result with free(). */
HL_PUBLIC char *hl_text_printable(const char *text);

#ifdef __cplusplus
}
#endif

#endif
