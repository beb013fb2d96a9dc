#ifndef HL_STREAM_INGESTION_H
#define HL_STREAM_INGESTION_H

/* A running stream, and how its batches are committed. The loop decides when. */

#include "hoodlet/ingest.h"
#include "services/services.h"
#include "stream/probe.h"
#include "stream/trigger.h"

/* A commit whose files are written. Under a backlog, the next batch is read while they become durable. */
typedef struct hl_sealed_batch {
    bool is_waiting;
    bool has_turn;    /* Which lasts through the services' step, since on remote storage one costs several requests. */
    int64_t ended_us; /* When the batch was whole. */
    int64_t start_us;
    int64_t busy_us;
    uint64_t messages; /* Since the run's start. */
    size_t largest_round;
} hl_sealed_batch;

typedef struct hl_ingestion {
    hl_stream_job job;
    hl_services *services; /* NULL without a table. */
    hl_probe *probe;       /* NULL if nobody watches. */
    hl_trigger trigger;
    size_t largest_round; /* Of the batch being read, in messages. */
    int64_t next_service_us;
    hl_sealed_batch sealed;

    hl_ingest_observer observer;
    void *context;
    hl_ingest_progress progress;
    uint64_t committed_messages;
    bool is_stopping;
    bool is_retry; /* This batch has its turn from its first row, so it does not wait for the trigger. */
} hl_ingestion;

static inline hl_source_state hl_ingestion_source(const hl_ingestion *run)
{
    return run->job.source->ops->state(run->job.source);
}

/* Tells the observer, which may stop the run. `commit` may be NULL. */
void hl_ingestion_report(hl_ingestion *run, const hl_ingest_commit *commit);

/* Commits the source's position before anything is read. */
HL_MUST_USE hl_status hl_ingestion_save_start(hl_ingestion *run, hl_error *err);

/* Takes a turn, and writes the files of what has been read. */
HL_MUST_USE hl_status hl_ingestion_seal(hl_ingestion *run, hl_error *err);

/* Whether another round may be read before the sealed batch is completed. */
bool hl_ingestion_can_read_on(const hl_ingestion *run);

/* Completes the sealed batch, if there is one, and steps the services. `status` is the outcome so far: a failure of
 * later reading does not cost that batch. */
HL_MUST_USE hl_status hl_ingestion_complete(hl_ingestion *run, hl_status status, hl_error *err);

HL_MUST_USE hl_status hl_ingestion_step_services(hl_ingestion *run, hl_error *err);

#endif
