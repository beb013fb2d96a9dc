#ifndef HL_STREAM_LOOP_H
#define HL_STREAM_LOOP_H

/* The micro-batch loop. */

#include "hoodlet/ingest.h"
#include "stream/job.h"

/* As hl_ingest, but it serves nothing. `location` is NULL if the rows go to the host's console. */
HL_MUST_USE hl_status hl_stream_loop(const char *location, const hl_options *options, const hl_stream_host *host,
                                     hl_ingest_observer observer, void *context, hl_error *err);

#endif
