#ifndef HL_STREAM_CONSOLE_H
#define HL_STREAM_CONSOLE_H

/* `--console`: a stream's batches are printed instead of committed. */

#include "base/runtime.h"
#include "columns/column.h"

typedef struct hl_console hl_console;

/* Prints to the open file `fd` as the options of group `output` say. Borrows `options`. The caller owns *out. */
HL_MUST_USE hl_status hl_console_open(const hl_options *options, int fd, hl_console **out, hl_error *err);

/* Shows the schema as a flag to paste. `transformed` is that of the rows if `--sql` makes them, else NULL. */
HL_MUST_USE hl_status hl_console_set_schema(hl_console *console, const hl_field *input, const hl_field *transformed,
                                            hl_error *err);

/* Copies the rows. A batch that is too large to keep is printed in parts. */
HL_MUST_USE hl_status hl_console_add(hl_console *console, const hl_batch *rows, hl_error *err);
bool hl_console_is_full(const hl_console *console);

/* Ends the batch, and says how many rows it had. */
HL_MUST_USE hl_status hl_console_print(hl_console *console, size_t *rows, hl_error *err);

/* Accepts NULL. */
void hl_console_free(hl_console *console);

#endif
