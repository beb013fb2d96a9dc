#ifndef HL_STREAM_SAMPLE_FORMAT_H
#define HL_STREAM_SAMPLE_FORMAT_H

/* Samples in the format that `--format` names, with the same values in each. */

#include "stream/samples.h"

typedef struct hl_sample_format hl_sample_format;

/* The caller frees *out, on failure too. */
HL_MUST_USE hl_status hl_sample_format_new(const hl_samples *samples, const hl_options *options, hl_sample_format **out,
                                           hl_error *err);

/* Accepts NULL. */
void hl_sample_format_free(hl_sample_format *format);

/* Appends what `--schema` takes to read the messages. */
HL_MUST_USE hl_status hl_sample_format_print_schema(const hl_sample_format *format, hl_buf *out, hl_error *err);

/* Borrowed until the next call, or as long as `sample`. */
hl_view hl_sample_format_apply(hl_sample_format *format, hl_view sample);

#endif
