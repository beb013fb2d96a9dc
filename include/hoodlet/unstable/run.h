#ifndef HOODLET_UNSTABLE_RUN_H
#define HOODLET_UNSTABLE_RUN_H

/* Many streams in one process. */

#include "hoodlet/ingest.h"

typedef struct hl_run_pipeline {
    const char *name;          /* For logs and metrics. */
    const char *location;      /* Of its table. */
    const hl_options *options; /* As for hl_ingest. With `memory`, it has that much of the whole for itself. */
} hl_run_pipeline;

typedef struct hl_run_event {
    size_t pipeline;                    /* Its index. */
    const hl_ingest_progress *progress; /* Counted over all of its starts. */
    const hl_error *failure;            /* Set in the one report that follows a failure. */
    bool is_running;                    /* False from then on, until it has started again. */
} hl_run_event;

/* Called on the pipeline's thread, as an hl_ingest_observer is, and so for several pipelines at once. Returning false
 * asks that pipeline to commit what it has read, and end. */
typedef bool (*hl_run_observer)(void *context, const hl_run_event *event);

/* Runs each pipeline as hl_ingest would. They share what `options` say of `memory`, `threads` and `metrics`. One that
 * fails is started again after a pause, unless its settings are wrong or it was to exit by itself. Returns once none
 * is running, and fails if any ended in failure. `observer` may be NULL. */
HL_MUST_USE hl_status hl_run(const hl_run_pipeline *pipelines, size_t count, const hl_options *options,
                             hl_run_observer observer, void *context, hl_error *err);

/* In a log handler or an observer: the name of the pipeline that the call is about, or NULL. Borrowed. */
const char *hl_log_pipeline(void);

#endif
