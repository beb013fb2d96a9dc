#ifndef HL_FUZZ_TARGETS_H
#define HL_FUZZ_TARGETS_H

/* A target gives any bytes to one parser, and uses whatever comes back. It may refuse them; it may not crash, leak,
 * hang or take much memory. tests/harness/fuzz_seeds.py makes valid inputs for each. */

#include "columns/column.h"

typedef void fuzz_target(hl_view input);

fuzz_target fuzz_log, fuzz_kryo, fuzz_avro, fuzz_hfile, fuzz_timeline, fuzz_schemas, fuzz_messages, fuzz_delimited,
    fuzz_offsets, fuzz_options, fuzz_thrift, fuzz_kafka;

/* Ends the process if there is none of this name. */
fuzz_target *fuzz_target_named(const char *name);

/* Targets have no use for the reason of a refusal. */
extern hl_error fuzz_err;

/* Reads every byte, so that the sanitizer checks the view. */
void fuzz_touch(hl_view bytes);

/* Appends every value as JSON; `out` may be NULL. */
void fuzz_print_rows(const hl_batch *rows, const hl_field *schema, hl_buf *out);

/* Takes the bytes before the first `separator`, or all, off the front of `input`, and drops the separator. */
hl_view fuzz_take_until(hl_view *input, const char *separator);

/* In memory of exactly their size, so that a read past them is caught. The caller frees `data`. */
hl_view fuzz_copy(hl_view bytes);

#endif
