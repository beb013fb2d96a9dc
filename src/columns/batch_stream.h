#ifndef HL_COLUMNS_BATCH_STREAM_H
#define HL_COLUMNS_BATCH_STREAM_H

/* Batches to and from Arrow's C stream interface, which is how rows cross the public API. */

#include "columns/arrow_slices.h"
#include "columns/column.h"
#include "hoodlet/arrow.h"

typedef struct hl_batch_source {
    void *context;
    /* Fills *out, which is zeroed, with the next rows; none at the end. Not called again after the end or a failure. */
    hl_status (*next)(void *context, hl_batch *out, hl_error *err);
    void (*free)(void *context); /* May be NULL. */
} hl_batch_source;

/* Copies `schema` and takes `source`. The caller releases `out`. */
void hl_stream_export(const hl_field *schema, hl_batch_source source, struct ArrowArrayStream *out);

/* Fills `err` with why anybody's stream has just failed with `code`. */
void hl_stream_failure(struct ArrowArrayStream *stream, int code, hl_error *err);

/* Reads anybody's stream. The failure of one from hl_stream_export keeps its status. A zeroed one is safe to free. */
typedef struct hl_stream_reader {
    hl_field schema;
    struct ArrowArrayStream stream;
    struct ArrowSchema arrow_schema;
    hl_arrow_slices slices;
    size_t slice_rows;
} hl_stream_reader;

/* Takes `stream`, even on failure. The caller frees `out` either way. */
HL_MUST_USE hl_status hl_stream_reader_open(struct ArrowArrayStream *stream, hl_stream_reader *out, hl_error *err);

/* Replaces *out, freeing what it held, by the next rows; none at the end. Large batches come in parts. */
HL_MUST_USE hl_status hl_stream_reader_next(hl_stream_reader *reader, hl_batch *out, hl_error *err);

void hl_stream_reader_free(hl_stream_reader *reader);

#endif
