#ifndef HL_STREAM_STREAM_H
#define HL_STREAM_STREAM_H

/* Streams of messages. The contracts are those of the public functions. */

#include "hoodlet/ingest.h"
#include "hoodlet/unstable/generate.h"
#include "hoodlet/unstable/run.h"

HL_MUST_USE hl_status hl_stream_ingest(const char *location, const hl_options *options, hl_ingest_observer observer,
                                       void *context, hl_error *err);

HL_MUST_USE hl_status hl_stream_to_console(const hl_options *options, int fd, hl_ingest_observer observer,
                                           void *context, hl_error *err);

HL_MUST_USE hl_status hl_stream_run(const hl_run_pipeline *pipelines, size_t count, const hl_options *options,
                                    hl_run_observer observer, void *context, hl_error *err);

HL_MUST_USE hl_status hl_stream_dry_run(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                                        hl_error *err);

HL_MUST_USE hl_status hl_stream_generate(const char *kind, const hl_options *options, hl_lines_handler handler,
                                         void *context, hl_error *err);

#endif
