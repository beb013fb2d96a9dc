#ifndef HL_OUTPUT_LINES_H
#define HL_OUTPUT_LINES_H

/* Formats with a line of text for each row. Batches are formatted side by side, and written in their order. */

#include "output/print.h"

/* Both append to `out`; any thread may call them. */
typedef struct hl_line_format {
    void (*append_header)(const hl_field *schema, hl_buf *out); /* May be NULL. */
    void (*append_rows)(const hl_field *schema, const hl_batch *rows, hl_buf *out);
} hl_line_format;

extern const hl_line_format hl_jsonl_format;
extern const hl_line_format hl_csv_format;

HL_MUST_USE hl_status hl_lines_print(hl_stream_reader *rows, const hl_line_format *format, const hl_runtime *runtime,
                                     const hl_destination *to, hl_error *err);

#endif
