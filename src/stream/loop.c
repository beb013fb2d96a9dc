#include "stream/loop.h"

#include <stdio.h>

#include "base/log.h"
#include "base/options.h"
#include "base/waits.h"
#include "services/services.h"
#include "stream/checkpoint.h"
#include "stream/probe.h"
#include "stream/stream.h"
#include "stream/trigger.h"
#include "write/metadata/keeper.h"

/* The longest wait between two reports, and so before a stop is noticed. */
#define WAIT_MS 100
/* While a commit is waiting to be completed. */
#define SHORT_WAIT_MS 2
#define IDLE_SERVICE_PERIOD_US 500000

/* A commit whose files are written. Under a backlog, the next batch is read while they become durable. */
typedef struct sealed_batch {
    bool is_waiting;
    bool has_turn;    /* Which lasts through the services' step, since on remote storage one costs several requests. */
    int64_t ended_us; /* When the batch was whole. */
    int64_t start_us;
    int64_t busy_us;
    uint64_t messages; /* Since the run's start. */
} sealed_batch;

typedef struct ingestion {
    hl_stream_job job;
    hl_services *services; /* NULL without a table. */
    hl_probe *probe;       /* NULL if nobody watches. */
    hl_trigger trigger;
    int64_t next_service_us;
    sealed_batch sealed;

    hl_ingest_observer observer;
    void *context;
    hl_ingest_progress progress;
    uint64_t committed_messages;
    bool is_stopping;
    bool is_retry; /* This batch has its turn from its first row, so it does not wait for the trigger. */
} ingestion;

static hl_source_state source_state(const ingestion *run)
{
    return run->job.source->ops->state(run->job.source);
}

static void report(ingestion *run, const hl_ingest_commit *commit)
{
    hl_ingest_progress progress = run->progress;
    progress.lag = source_state(run).lag;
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

static hl_status seal(ingestion *run, int64_t ended_us, hl_error *err)
{
    hl_source *source = run->job.source;
    sealed_batch *sealed = &run->sealed;
    *sealed = (sealed_batch){.ended_us = ended_us, .start_us = hl_monotonic_us(), .messages = run->progress.messages};
    hl_properties extra = {0};
    source->ops->save(source, &extra);
    save_outcomes(&run->job.pipeline.pending, &extra);
    hl_status status = hl_pipeline_seal(&run->job.pipeline, &extra, err);
    hl_properties_free(&extra);
    sealed->busy_us = hl_monotonic_us() - sealed->start_us;
    return status;
}

static hl_status complete(ingestion *run, hl_error *err)
{
    const sealed_batch *sealed = &run->sealed;
    const hl_outcomes outcomes = run->job.pipeline.sealed;
    int64_t start_us = hl_monotonic_us();
    hl_commit_summary summary;
    hl_status status = hl_pipeline_complete(&run->job.pipeline, &summary, err);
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
    report(run, &commit);
    return HL_OK;
}

static hl_status step_services(ingestion *run, hl_error *err)
{
    int64_t start_us = hl_monotonic_us();
    run->next_service_us = start_us + IDLE_SERVICE_PERIOD_US;
    hl_status status = run->is_stopping || !run->services ? HL_OK : hl_services_step(run->services, err);
    hl_pipeline_charge(&run->job.pipeline, HL_STAGE_SERVICES, start_us);
    return status;
}

/* A new table is made only once its first batch has passed the pipeline's checks. */
static hl_status seal_in_turn(ingestion *run, hl_error *err)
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

/* `status` is that of the reading since it was sealed. A failure there does not cost the batch before it. */
static hl_status complete_if_waiting(ingestion *run, hl_status status, hl_error *err)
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
        status = step_services(run, err);
    if (run->sealed.has_turn)
        hl_writer_end_turn(run->job.writer);
    return status;
}

static bool can_read_on(const ingestion *run)
{
    return !run->is_stopping && !run->is_retry && source_state(run).lag > 0 && hl_feed_has_schema(run->job.feed) &&
           hl_monotonic_us() >= run->trigger.start_us && hl_pipeline_can_run_ahead(&run->job.pipeline);
}

static bool has_pending_rows(const ingestion *run)
{
    return hl_pipeline_has_pending_rows(&run->job.pipeline);
}

static int wait_ms_until(int64_t time_us)
{
    int64_t left_us = time_us - hl_monotonic_us();
    return left_us > 0 ? (int)HL_MIN(left_us / 1000 + 1, WAIT_MS) : WAIT_MS;
}

/* The source keeps looking ahead, so that the next batch finds every partition's messages at hand. */
static hl_status rest(ingestion *run, hl_error *err)
{
    int wait_ms = wait_ms_until(run->trigger.start_us);
    hl_messages messages;
    hl_status status = run->job.source->ops->peek(run->job.source, run->trigger.limit, 0, &messages, err);
    if (status == HL_OK && hl_monotonic_us() < run->trigger.start_us)
        hl_sleep_ms(wait_ms);
    return status;
}

static hl_status read_round(ingestion *run, hl_error *err)
{
    hl_source *source = run->job.source;
    hl_status status = hl_feed_has_schema(run->job.feed) ? HL_OK : hl_stream_job_sample(&run->job, err);
    hl_messages messages;
    bool is_behind = source_state(run).lag > 0;
    int64_t start_us = hl_monotonic_us();
    int wait_ms = run->sealed.is_waiting ? SHORT_WAIT_MS : wait_ms_until(run->trigger.tick_us);
    if (status == HL_OK)
        status = source->ops->peek(source, run->trigger.limit - run->trigger.messages, wait_ms, &messages, err);
    if (is_behind)
        hl_pipeline_charge(&run->job.pipeline, HL_STAGE_FETCH, start_us);
    size_t consumed;
    if (status == HL_OK)
        status = hl_feed_add(run->job.feed, messages, &consumed, err);
    if (status != HL_OK)
        return status;

    source->ops->consume(source, consumed);
    hl_trigger_count(&run->trigger, consumed, hl_monotonic_us());
    run->progress.messages += consumed;
    return HL_OK;
}

static bool is_batch_over(ingestion *run)
{
    hl_source_state state = source_state(run);
    if (run->is_stopping || state.is_finished || hl_trigger_is_full(&run->trigger))
        return true;
    if (has_pending_rows(run) && !hl_feed_has_schema(run->job.feed))
        return true;
    if (run->is_retry && state.has_moved && state.lag == 0)
        return true;
    if (run->trigger.limit == UINT64_MAX && has_pending_rows(run) && hl_pipeline_is_full(&run->job.pipeline))
        return true;
    return !state.has_end && hl_trigger_is_due(&run->trigger, state.lag, hl_monotonic_us());
}

static hl_status read_batch(ingestion *run, hl_error *err)
{
    hl_status status;
    do {
        status = hl_monotonic_us() < run->trigger.start_us ? rest(run, err) : read_round(run, err);
        if (run->sealed.is_waiting && !can_read_on(run))
            status = complete_if_waiting(run, status, err);
        if (status == HL_OK && !run->sealed.is_waiting && !has_pending_rows(run) &&
            hl_monotonic_us() >= run->next_service_us)
            status = step_services(run, err);
        report(run, NULL);
    } while (status == HL_OK && !is_batch_over(run));
    return complete_if_waiting(run, status, err);
}

static hl_status run_batches(ingestion *run, const hl_options *options, hl_error *err)
{
    int64_t interval_ms = source_state(run).has_end ? 0 : hl_options_number(options, "trigger");
    uint64_t limit = (uint64_t)hl_options_number(options, "max-offsets-per-trigger");
    run->trigger = hl_trigger_make(interval_ms, limit, hl_monotonic_us());

    /* A position such as `latest` cannot be found again, so it is saved before anything else can go wrong. */
    bool has_moved = source_state(run).has_moved;
    hl_status status = has_moved ? seal(run, hl_monotonic_us(), err) : HL_OK;
    if (status == HL_OK && has_moved)
        status = complete(run, err);
    report(run, NULL);
    while (status == HL_OK && !run->is_stopping && !source_state(run).is_finished) {
        status = read_batch(run, err);
        int64_t ended_us = hl_monotonic_us();
        if (status == HL_OK)
            status = hl_pipeline_flush(&run->job.pipeline, err);
        hl_pipeline_charge(&run->job.pipeline, HL_STAGE_DECODE, ended_us);
        if (status == HL_OK && source_state(run).has_moved)
            status = seal_in_turn(run, err);
        hl_trigger_advance(&run->trigger, ended_us, hl_monotonic_us());
        if (run->sealed.is_waiting && (!can_read_on(run) || hl_services_need_rest(run->services)))
            status = complete_if_waiting(run, status, err);
    }
    status = complete_if_waiting(run, status, err);
    if (status != HL_OK || !run->services)
        return status;
    hl_probe_note_finishing(run->probe);
    return run->is_stopping ? hl_services_stop(run->services, err) : hl_services_finish(run->services, err);
}

/* Sets `is_retry` if another writer's commit has outdated the batch. */
static hl_status try_job(ingestion *run, const char *location, const hl_options *options, const hl_stream_host *host,
                         hl_error *err)
{
    hl_status status = hl_stream_job_open(location, options, host, run->is_retry, &run->job, err);
    if (status == HL_OK)
        status = hl_pipeline_start(&run->job.pipeline, err);
    if (status == HL_OK)
        status = hl_stream_job_seek(&run->job, err);
    if (status == HL_OK) {
        run->services = run->job.writer ? hl_services_new(run->job.writer) : NULL;
        run->probe = hl_probe_new(&run->job, run->services);
        status = run_batches(run, options, err);
    }
    hl_probe_free(run->probe);
    run->probe = NULL;
    hl_services_free(run->services);
    run->services = NULL;
    run->is_retry = !hl_options_get(options, "socket") && hl_writer_should_retry(run->job.writer, status, err);
    hl_stream_job_free(&run->job);
    return status;
}

/* A retry is a restart: it goes on from the offsets that the table holds. */
static hl_status run_job(const char *location, const hl_options *given, const hl_stream_host *host,
                         hl_ingest_observer observer, void *context, hl_error *err)
{
    ingestion run = {.observer = observer, .context = context};
    hl_options *options = hl_options_copy(given);
    hl_status status = try_job(&run, location, options, host, err);
    while (run.is_retry && !run.is_stopping) {
        if (run.progress.commits)
            hl_options_unset(options, "reset-offsets");
        run.progress.messages = run.committed_messages;
        status = try_job(&run, location, options, host, err);
    }
    hl_options_free(options);
    if (status == HL_CANCELLED && hl_waits_are_cut_short()) {
        hl_log(HL_LOG_WARNING, "%s; the next run goes on from the last commit", err->message);
        run.progress.messages = run.committed_messages;
        if (observer)
            observer(context, &run.progress);
        return HL_OK;
    }
    return run.is_retry ? HL_OK : status;
}

/* Opening the writer drops indexes, which are costly to rebuild, before the offsets have been looked at. */
static hl_status rehearse_if_dropping(const char *location, const hl_options *options, hl_error *err)
{
    hl_storage *storage = NULL;
    hl_table *table = NULL;
    hl_error ignored;
    bool drops = hl_options_boolean(options, "drop-metadata-indexes") &&
                 hl_storage_open(location, options, &storage, &ignored) == HL_OK &&
                 hl_table_load(storage, &table, &ignored) == HL_OK && hl_keeper_would_drop(table, options);
    hl_table_free(table);
    hl_storage_free(storage);
    if (!drops)
        return HL_OK;
    hl_log(HL_LOG_INFO, "checking the job by a dry run, before indexes are dropped");
    struct ArrowArrayStream plan;
    hl_status status = hl_stream_dry_run(location, options, &plan, err);
    if (status == HL_OK)
        plan.release(&plan);
    return status;
}

hl_status hl_stream_loop(const char *location, const hl_options *options, const hl_stream_host *host,
                         hl_ingest_observer observer, void *context, hl_error *err)
{
    hl_probe_note_start(host->vitals, options);
    hl_status status = location ? rehearse_if_dropping(location, options, err) : HL_OK;
    if (status == HL_OK)
        status = run_job(location, options, host, observer, context, err);
    hl_probe_note_end(host->vitals, status, err);
    return status;
}
