#include "stream/loop.h"

#include "base/log.h"
#include "base/options.h"
#include "base/waits.h"
#include "stream/ingestion.h"
#include "stream/stream.h"
#include "write/metadata/keeper.h"

/* The longest wait between two reports, and so before a stop is noticed. */
#define WAIT_MS 100
/* While a commit is waiting to be completed. */
#define SHORT_WAIT_MS 2

static bool has_pending_rows(const hl_ingestion *run)
{
    return hl_pipeline_has_pending_rows(&run->job.pipeline);
}

static int wait_ms_until(int64_t time_us)
{
    int64_t left_us = time_us - hl_monotonic_us();
    return left_us > 0 ? (int)HL_MIN(left_us / 1000 + 1, WAIT_MS) : WAIT_MS;
}

/* The source keeps looking ahead, so that the next batch finds every partition's messages at hand. */
static hl_status rest(hl_ingestion *run, hl_error *err)
{
    int wait_ms = wait_ms_until(run->trigger.start_us);
    hl_messages messages;
    hl_status status = run->job.source->ops->peek(run->job.source, run->trigger.limit, 0, &messages, err);
    if (status == HL_OK && hl_monotonic_us() < run->trigger.start_us)
        hl_sleep_ms(wait_ms);
    return status;
}

static hl_status read_round(hl_ingestion *run, hl_error *err)
{
    hl_source *source = run->job.source;
    hl_status status = hl_feed_has_schema(run->job.feed) ? HL_OK : hl_stream_job_sample(&run->job, err);
    hl_messages messages;
    bool is_behind = hl_ingestion_source(run).lag > 0;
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
    run->largest_round = HL_MAX(run->largest_round, consumed);
    return HL_OK;
}

static bool is_batch_over(hl_ingestion *run)
{
    hl_source_state state = hl_ingestion_source(run);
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

static hl_status read_batch(hl_ingestion *run, hl_error *err)
{
    hl_status status;
    do {
        status = hl_monotonic_us() < run->trigger.start_us ? rest(run, err) : read_round(run, err);
        if (run->sealed.is_waiting && !hl_ingestion_can_read_on(run))
            status = hl_ingestion_complete(run, status, err);
        if (status == HL_OK && !run->sealed.is_waiting && !has_pending_rows(run) &&
            hl_monotonic_us() >= run->next_service_us)
            status = hl_ingestion_step_services(run, err);
        hl_ingestion_report(run, NULL);
    } while (status == HL_OK && !is_batch_over(run));
    return hl_ingestion_complete(run, status, err);
}

static hl_status run_batches(hl_ingestion *run, const hl_options *options, hl_error *err)
{
    int64_t interval_ms = hl_ingestion_source(run).has_end ? 0 : hl_options_number(options, "trigger");
    uint64_t limit = (uint64_t)hl_options_number(options, "max-offsets-per-trigger");
    run->trigger = hl_trigger_make(interval_ms, limit, hl_monotonic_us());

    /* A position such as `latest` cannot be found again, so it is saved before anything else can go wrong. */
    hl_status status = hl_ingestion_source(run).has_moved ? hl_ingestion_save_start(run, err) : HL_OK;
    hl_ingestion_report(run, NULL);
    while (status == HL_OK && !run->is_stopping && !hl_ingestion_source(run).is_finished) {
        status = read_batch(run, err);
        int64_t ended_us = hl_monotonic_us();
        if (status == HL_OK)
            status = hl_pipeline_flush(&run->job.pipeline, err);
        hl_pipeline_charge(&run->job.pipeline, HL_STAGE_DECODE, ended_us);
        if (status == HL_OK && hl_ingestion_source(run).has_moved)
            status = hl_ingestion_seal(run, err);
        hl_trigger_advance(&run->trigger, ended_us, hl_monotonic_us());
        if (run->sealed.is_waiting && (!hl_ingestion_can_read_on(run) || hl_services_need_rest(run->services)))
            status = hl_ingestion_complete(run, status, err);
    }
    status = hl_ingestion_complete(run, status, err);
    if (status != HL_OK || !run->services)
        return status;
    hl_probe_note_finishing(run->probe);
    return run->is_stopping ? hl_services_stop(run->services, err) : hl_services_finish(run->services, err);
}

/* Sets `is_retry` if another writer's commit has outdated the batch. */
static hl_status try_job(hl_ingestion *run, const char *location, const hl_options *options, const hl_stream_host *host,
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
    hl_ingestion run = {.observer = observer, .context = context};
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
