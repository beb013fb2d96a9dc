#ifndef HL_STREAM_JOB_H
#define HL_STREAM_JOB_H

/* The parts of one streaming run, opened in the order that leaves nothing behind when a setting is wrong. */

#include "stream/feed.h"

/* What a job is given by whoever runs it. Each part is borrowed, and may be NULL. */
typedef struct hl_stream_host {
    hl_console *console; /* Gets the rows of a run without a table. */
    hl_pool *pool;       /* Is used in place of threads of the job's own. */
    hl_vitals *vitals;
} hl_stream_host;

/* It must not move once it is open. */
typedef struct hl_stream_job {
    const hl_options *options;
    hl_runtime runtime;
    hl_storage *storage; /* NULL without a table, as `writer` is. */
    hl_writer *writer;
    hl_source *source;
    hl_pipeline pipeline;
    hl_feed *feed;
} hl_stream_job;

/* Reads no message. `location` is NULL for a run without a table. Borrows the first three. The caller
 * frees `out`, even on failure. */
HL_MUST_USE hl_status hl_stream_job_open(const char *location, const hl_options *options, const hl_stream_host *host,
                                         bool is_retry, hl_stream_job *out, hl_error *err);

/* Puts the source where the run is to begin. */
HL_MUST_USE hl_status hl_stream_job_seek(hl_stream_job *job, hl_error *err);

/* Settles the schema by the messages at hand, if there are any, and consumes none. */
HL_MUST_USE hl_status hl_stream_job_sample(hl_stream_job *job, hl_error *err);

void hl_stream_job_free(hl_stream_job *job);

#endif
