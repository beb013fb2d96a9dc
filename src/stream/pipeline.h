#ifndef HL_STREAM_PIPELINE_H
#define HL_STREAM_PIPELINE_H

/* What lies between a source and a table, for streams and files alike: the schema, the decoder, `--sql`, and the dead
 * letters. Records pass through it on tracks (track.h). One thread makes every call. */

#include "decode/decode.h"
#include "monitor/vitals.h"
#include "sql/transform.h"
#include "stream/console.h"
#include "stream/dead_folder.h"
#include "stream/dead_limit.h"
#include "stream/function_stage.h"
#include "stream/tombstones.h"

/* What became of some messages. Those that are in none of the counts below `read` went to the writer. */
typedef struct hl_outcomes {
    size_t read;
    size_t filtered;
    size_t tombstones; /* Those that were ignored. */
    size_t dead;
    size_t extra_rows; /* Beyond one a message, from `--sql`. */
    size_t nulled;     /* Values that `--lenient` replaced. */
    uint64_t bytes;    /* Of the values that a stream read. */
} hl_outcomes;

typedef struct hl_pipeline {
    const hl_options *options;   /* Once there is a writer, its own. */
    hl_transform *transform;     /* NULL without `--sql`. */
    hl_writer *writer;           /* Borrowed. Either it or `console` gets the rows. */
    hl_console *console;         /* Borrowed. */
    hl_function_stage *function; /* NULL without a batch function; otherwise it stands before the writer. */
    const hl_runtime *runtime;

    hl_field schema;           /* Of decoded rows. */
    hl_decoder *decoder;       /* Only cloned; NULL until there is a schema. */
    hl_tombstones *tombstones; /* Only cloned; NULL while they are ignored. */

    bool outlasts_bad_messages;
    hl_dead_folder *dead_folder; /* NULL if there is none to write to. */
    hl_dead_limit dead_limit;
    hl_outcomes pending; /* Since the last commit was sealed. */
    hl_outcomes sealed;  /* Of that commit, until it completes. */

    hl_vitals *vitals; /* Borrowed; NULL if nobody watches. */
    int64_t stage_us[HL_STAGE_COUNT];
} hl_pipeline;

/* Checks what can be checked without a table, and changes nothing. `table_location` is NULL for the console. Borrows
 * `options` and `runtime`. The caller frees `out`, even on failure. */
HL_MUST_USE hl_status hl_pipeline_open(const hl_options *options, const hl_runtime *runtime, const char *table_location,
                                       hl_pipeline *out, hl_error *err);

HL_MUST_USE hl_status hl_pipeline_attach(hl_pipeline *pipeline, hl_writer *writer, hl_error *err);

/* Whether tracks give their rows to the writer themselves. */
static inline bool hl_pipeline_is_direct(const hl_pipeline *pipeline)
{
    return pipeline->writer && !pipeline->function;
}

/* The table's schema if that is also the input's, else NULL. */
const hl_field *hl_pipeline_table_schema(const hl_pipeline *pipeline);

/* Says what the input looks like, while no rows are pending. With `fills_table`, columns that only the table has are
 * decoded too; otherwise they are null. Every track must be made anew. */
HL_MUST_USE hl_status hl_pipeline_set_schema(hl_pipeline *pipeline, const hl_field *schema, bool fills_table,
                                             hl_error *err);

/* Checks the folder of dead letters and tidies it. Call it before the first message. */
HL_MUST_USE hl_status hl_pipeline_start(hl_pipeline *pipeline, hl_error *err);

/* Adds the time since `start_us` to the stage, and returns the time now. */
int64_t hl_pipeline_charge(hl_pipeline *pipeline, hl_stage stage, int64_t start_us);

bool hl_pipeline_has_pending_rows(const hl_pipeline *pipeline);

/* Whether the batch should end for the sake of memory. */
bool hl_pipeline_is_full(const hl_pipeline *pipeline);

/* Ends the batch: calls the batch function, if there is one, and settles `pending`. Call it before taking the turn, so
 * that other writers need not wait for the function. */
HL_MUST_USE hl_status hl_pipeline_flush(hl_pipeline *pipeline, hl_error *err);

/* The first half of a commit: stores the pending rows and dead letters, with `extra`, to which it adds. */
HL_MUST_USE hl_status hl_pipeline_seal(hl_pipeline *pipeline, hl_properties *extra, hl_error *err);

/* Whether the next batch's records may pass before the second half, which would now have to wait. */
bool hl_pipeline_can_run_ahead(const hl_pipeline *pipeline);

/* The second half: publishes what was sealed, or prints the rows. */
HL_MUST_USE hl_status hl_pipeline_complete(hl_pipeline *pipeline, hl_commit_summary *out, hl_error *err);

void hl_pipeline_free(hl_pipeline *pipeline);

#endif
