#ifndef HL_STREAM_STREAM_H
#define HL_STREAM_STREAM_H

/* Streams of messages. The contracts are those of the public functions. */

#include "hoodlet/generate.h"

HL_MUST_USE hl_status hl_stream_generate(const char *kind, const hl_options *options, hl_lines_handler handler,
                                         void *context, hl_error *err);

#endif
