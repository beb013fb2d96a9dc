#include "stream/ingestion.h"

#include <stdio.h>

#include "stream/checkpoint.h"

#define IDLE_SERVICE_PERIOD_US 500000

void hl_ingestion_report(hl_ingestion *run, const hl_ingest_commit *commit)
{
    hl_ingest_progress progress = run->progress;
    /* What is read ahead shows only after the commit's report, whose figures are thus those of its own batch. */
    if (commit || run->sealed.is_waiting)
        progress.messages = run->sealed.messages;
    progress.lag = hl_ingestion_source(run).lag + run->progress.messages - progress.messages;
    progress.commit = commit;
    hl_probe_look(run->probe, false);
    if (run->observer && !run->observer(run->context, &progress))
        run->is_stopping = true;
}

static void set_count(hl_properties *extra, const char *key, size_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    hl_properties_set(extra, key, text);
}

/* The writer adds its own two, of the rows that it got. */
static void save_outcomes(const hl_outcomes *outcomes, hl_properties *extra)
{
    set_count(extra, HL_MESSAGES_READ_KEY, outcomes->read);
    set_count(extra, "hoodlet.messages.filtered", outcomes->filtered);
    set_count(extra, "hoodlet.messages.tombstones", outcomes->tombstones);
    set_count(extra, "hoodlet.messages.dead", outcomes->dead);
    if (outcomes->extra_rows)
        set_count(extra, "hoodlet.rows.extra", outcomes->extra_rows);
    if (outcomes->nulled)
        set_count(extra, "hoodlet.values.nulled", outcomes->nulled);
}

static bool stock_up(void *context)
{
    const hl_ingestion *run = context;
    return run->job.source->ops->stock_up(run->job.source, run->trigger.limit);
}

/* Other threads, and the broker, would idle while a commit's small files are synced. NULL without a backlog. */
static hl_pastime *begin_stocking(hl_ingestion *run)
{
    bool has_backlog = run->job.source->ops->stock_up && !run->is_stopping && hl_ingestion_source(run).lag > 0;
    return has_backlog ? hl_pool_begin_pastime(run->job.runtime.pool, stock_up, run) : NULL;
}

static hl_status seal(hl_ingestion *run, int64_t ended_us, hl_error *err)
{
    hl_source *source = run->job.source;
    hl_sealed_batch *sealed = &run->sealed;
    *sealed = (hl_sealed_batch){.ended_us = ended_us,
                                .start_us = hl_monotonic_us(),
                                .messages = run->progress.messages,
                                .largest_round = run->largest_round};
    run->largest_round = 0;
    hl_properties extra = {0};
    source->ops->save(source, &extra);
    save_outcomes(&run->job.pipeline.pending, &extra);
    hl_pastime *stocking = begin_stocking(run);
    hl_status status = hl_pipeline_seal(&run->job.pipeline, &extra, err);
    hl_pastime_end(stocking);
    hl_properties_free(&extra);
    sealed->busy_us = hl_monotonic_us() - sealed->start_us;
    return status;
}

static hl_status complete(hl_ingestion *run, hl_error *err)
{
    const hl_sealed_batch *sealed = &run->sealed;
    const hl_outcomes outcomes = run->job.pipeline.sealed;
    int64_t start_us = hl_monotonic_us();
    hl_commit_summary summary;
    hl_pastime *stocking = begin_stocking(run);
    hl_status status = hl_pipeline_complete(&run->job.pipeline, &summary, err);
    hl_pastime_end(stocking);
    if (status != HL_OK)
        return status;

    int64_t write_us = HL_MIN(summary.files_us, hl_monotonic_us() - start_us + sealed->busy_us);
    hl_pipeline_charge(&run->job.pipeline, HL_STAGE_COMMIT, start_us - sealed->busy_us + write_us);
    run->job.pipeline.stage_us[HL_STAGE_WRITE] += write_us;
    run->job.source->ops->confirm(run->job.source);
    run->progress.commits++;
    run->committed_messages = sealed->messages;
    if (run->is_retry && outcomes.read) {
        run->is_retry = false;
        hl_writer_reserve(run->job.writer, false);
    }
    const hl_ingest_commit commit = {.instant = summary.instant.text,
                                     .messages = outcomes.read,
                                     .applied = summary.applied,
                                     .stale = summary.stale,
                                     .tombstones = outcomes.tombstones,
                                     .files = summary.files,
                                     .bytes = summary.bytes,
                                     .duration_ms = (uint64_t)(hl_monotonic_us() - sealed->start_us) / 1000,
                                     .filtered = outcomes.filtered,
                                     .dead_letters = outcomes.dead,
                                     .extra_rows = outcomes.extra_rows,
                                     .nulled = outcomes.nulled};
    hl_probe_note_commit(run->probe, &commit, outcomes.bytes, hl_monotonic_us() - sealed->ended_us);
    hl_ingestion_report(run, &commit);
    return HL_OK;
}

hl_status hl_ingestion_save_start(hl_ingestion *run, hl_error *err)
{
    hl_status status = seal(run, hl_monotonic_us(), err);
    return status == HL_OK ? complete(run, err) : status;
}

hl_status hl_ingestion_step_services(hl_ingestion *run, hl_error *err)
{
    int64_t start_us = hl_monotonic_us();
    run->next_service_us = start_us + IDLE_SERVICE_PERIOD_US;
    hl_status status = run->is_stopping || !run->services ? HL_OK : hl_services_step(run->services, err);
    hl_pipeline_charge(&run->job.pipeline, HL_STAGE_SERVICES, start_us);
    return status;
}

/* A new table is made only once its first batch has passed the pipeline's checks. */
hl_status hl_ingestion_seal(hl_ingestion *run, hl_error *err)
{
    hl_writer *writer = run->job.writer && hl_writer_table(run->job.writer) ? run->job.writer : NULL;
    /* If the commit is held up, the lag on show must be that of the whole batch. */
    hl_probe_look(run->probe, true);
    int64_t ended_us = hl_monotonic_us();
    hl_status status = writer ? hl_writer_take_turn(writer, err) : HL_OK;
    hl_pipeline_charge(&run->job.pipeline, HL_STAGE_LOCK, ended_us);
    if (status == HL_OK)
        status = seal(run, ended_us, err);
    run->sealed.is_waiting = status == HL_OK;
    run->sealed.has_turn = writer != NULL;
    if (status != HL_OK && writer)
        hl_writer_end_turn(writer);
    return status;
}

hl_status hl_ingestion_complete(hl_ingestion *run, hl_status status, hl_error *err)
{
    if (!run->sealed.is_waiting)
        return status;
    run->sealed.is_waiting = false;
    hl_error failure;
    hl_status outcome = complete(run, &failure);
    if (outcome != HL_OK) {
        status = outcome;
        *err = failure;
    }
    if (status == HL_OK)
        status = hl_ingestion_step_services(run, err);
    if (run->sealed.has_turn)
        hl_writer_end_turn(run->job.writer);
    return status;
}

/* Other writers get their turns while a batch is read, so the end of each is read without one. */
static bool leaves_a_gap(const hl_ingestion *run)
{
    return run->trigger.messages + run->sealed.largest_round <= run->job.pipeline.sealed.read * 3 / 4;
}

bool hl_ingestion_can_read_on(const hl_ingestion *run)
{
    return !run->is_stopping && !run->is_retry && hl_ingestion_source(run).lag > 0 &&
           hl_feed_has_schema(run->job.feed) && hl_monotonic_us() >= run->trigger.start_us && leaves_a_gap(run) &&
           hl_pipeline_can_run_ahead(&run->job.pipeline);
}
