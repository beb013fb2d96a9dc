/* The micro-batch loop. */

#include <inttypes.h>
#include <stdio.h>

#include "base/options.h"
#include "decode/decode.h"
#include "services/services.h"
#include "stream/feed.h"
#include "stream/stream.h"
#include "stream/trigger.h"

/* The longest wait between two reports, and so before a stop is noticed. */
#define WAIT_MS 100
#define IDLE_SERVICE_PERIOD_US 500000
#define ENOUGH_SAMPLES 1000
#define SAMPLING_US 300000

typedef struct ingestion {
    hl_source *source;
    hl_writer *writer;
    hl_services *services;
    hl_feed *feed;
    hl_trigger trigger;
    hl_feed_result pending; /* Since the last commit. */
    int64_t next_service_us;

    hl_ingest_observer observer;
    void *context;
    hl_ingest_progress progress;
    bool is_stopping;
} ingestion;

static hl_source_state source_state(const ingestion *run)
{
    return run->source->ops->state(run->source);
}

static void report(ingestion *run, const hl_ingest_commit *commit)
{
    hl_ingest_progress progress = run->progress;
    progress.lag = source_state(run).lag;
    progress.commit = commit;
    if (run->observer && !run->observer(run->context, &progress))
        run->is_stopping = true;
}

static void set_count(hl_properties *extra, const char *key, size_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    hl_properties_set(extra, key, text);
}

static hl_status commit_if_moved(ingestion *run, hl_error *err)
{
    if (!source_state(run).has_moved)
        return HL_OK;
    int64_t start_us = hl_monotonic_us();
    hl_properties extra = {0};
    run->source->ops->save(run->source, &extra);
    set_count(&extra, "hoodlet.messages.read", run->pending.consumed);
    set_count(&extra, "hoodlet.messages.tombstones", run->pending.tombstones);
    if (run->pending.nulled)
        set_count(&extra, "hoodlet.values.nulled", run->pending.nulled);
    hl_commit_summary summary;
    hl_status status = hl_writer_commit(run->writer, &extra, &summary, err);
    hl_properties_free(&extra);
    if (status != HL_OK)
        return status;

    run->source->ops->confirm(run->source);
    run->progress.commits++;
    report(run, &(hl_ingest_commit){.instant = summary.instant.text,
                                    .messages = run->pending.consumed,
                                    .applied = summary.applied,
                                    .stale = summary.stale,
                                    .tombstones = run->pending.tombstones,
                                    .files = summary.files,
                                    .bytes = summary.bytes,
                                    .duration_ms = (uint64_t)(hl_monotonic_us() - start_us) / 1000});
    run->pending = (hl_feed_result){0};
    return HL_OK;
}

static hl_status step_services(ingestion *run, hl_error *err)
{
    run->next_service_us = hl_monotonic_us() + IDLE_SERVICE_PERIOD_US;
    return run->is_stopping ? HL_OK : hl_services_step(run->services, err);
}

static bool has_pending_rows(const ingestion *run)
{
    return run->pending.consumed > run->pending.tombstones;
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
    hl_status status = run->source->ops->peek(run->source, run->trigger.limit, 0, &messages, err);
    if (status == HL_OK && hl_monotonic_us() < run->trigger.start_us)
        hl_sleep_ms(wait_ms);
    return status;
}

/* It looks past the batch's limit, and gives a backlog a moment to arrive: the more samples, the better the schema. */
static hl_status settle_schema(ingestion *run, hl_error *err)
{
    int64_t deadline_us = hl_monotonic_us() + SAMPLING_US;
    hl_messages samples;
    hl_status status;
    while ((status = run->source->ops->peek(run->source, SIZE_MAX, 0, &samples, err)) == HL_OK && samples.count) {
        if (samples.count >= HL_MIN(source_state(run).lag, ENOUGH_SAMPLES) || hl_monotonic_us() >= deadline_us)
            return hl_feed_settle_schema(run->feed, samples, err);
        hl_sleep_ms(5);
    }
    return status;
}

static hl_status read_round(ingestion *run, hl_error *err)
{
    hl_source *source = run->source;
    hl_status status = hl_feed_has_schema(run->feed) ? HL_OK : settle_schema(run, err);
    hl_messages messages;
    if (status == HL_OK)
        status = source->ops->peek(source, run->trigger.limit - run->trigger.messages,
                                   wait_ms_until(run->trigger.tick_us), &messages, err);
    hl_feed_result fed;
    if (status == HL_OK)
        status = hl_feed_add(run->feed, messages, &fed, err);
    if (status != HL_OK)
        return status;

    source->ops->consume(source, fed.consumed);
    hl_trigger_count(&run->trigger, fed.consumed, hl_monotonic_us());
    run->pending.consumed += fed.consumed;
    run->pending.tombstones += fed.tombstones;
    run->pending.nulled += fed.nulled;
    run->progress.messages += fed.consumed;
    return HL_OK;
}

static bool is_batch_over(ingestion *run)
{
    hl_source_state state = source_state(run);
    if (run->is_stopping || state.is_finished || hl_trigger_is_full(&run->trigger))
        return true;
    if (has_pending_rows(run) && !hl_feed_has_schema(run->feed))
        return true;
    if (run->trigger.limit == UINT64_MAX && has_pending_rows(run) && hl_writer_is_full(run->writer))
        return true;
    return !state.has_end && hl_trigger_is_due(&run->trigger, state.lag, hl_monotonic_us());
}

static hl_status read_batch(ingestion *run, hl_error *err)
{
    hl_status status;
    do {
        status = hl_monotonic_us() < run->trigger.start_us ? rest(run, err) : read_round(run, err);
        if (status == HL_OK && !has_pending_rows(run) && hl_monotonic_us() >= run->next_service_us)
            status = step_services(run, err);
        report(run, NULL);
    } while (status == HL_OK && !is_batch_over(run));
    return status;
}

static hl_status run_batches(ingestion *run, const hl_options *options, hl_error *err)
{
    int64_t interval_ms = source_state(run).has_end ? 0 : hl_options_number(options, "trigger");
    uint64_t limit = (uint64_t)hl_options_number(options, "max-offsets-per-trigger");
    run->trigger = hl_trigger_make(interval_ms, limit, hl_monotonic_us());

    /* A position such as `latest` cannot be found again, so it is saved before anything else can go wrong. */
    hl_status status = commit_if_moved(run, err);
    report(run, NULL);
    while (status == HL_OK && !run->is_stopping && !source_state(run).is_finished) {
        status = read_batch(run, err);
        int64_t ended_us = hl_monotonic_us();
        if (status == HL_OK && source_state(run).has_moved) {
            status = commit_if_moved(run, err);
            if (status == HL_OK)
                status = step_services(run, err);
        }
        hl_trigger_advance(&run->trigger, ended_us, hl_monotonic_us());
    }
    if (status != HL_OK)
        return status;
    return run->is_stopping ? hl_services_stop(run->services, err) : hl_services_finish(run->services, err);
}

hl_status hl_stream_ingest(const char *location, const hl_options *options, hl_ingest_observer observer, void *context,
                           hl_error *err)
{
    ingestion run = {.observer = observer, .context = context};
    hl_storage *storage = NULL;
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);

    /* The source comes before the writer, so that a wrong broker or topic leaves nothing behind. */
    hl_status status = hl_input_check_options(options, err);
    if (status == HL_OK)
        status = hl_storage_open(location, options, &storage, err);
    if (status == HL_OK)
        status = hl_kafka_source_open(options, &runtime, storage->location, &run.source, err);
    if (status == HL_OK)
        status = hl_writer_open(storage, options, &runtime, &run.writer, err);
    if (status == HL_OK)
        status = run.source->ops->start(run.source, hl_writer_table(run.writer), hl_writer_timeline(run.writer), err);
    if (status == HL_OK) {
        run.services = hl_services_new(run.writer);
        run.feed = hl_feed_new(run.source, run.writer, &runtime);
        status = hl_feed_settle_schema(run.feed, (hl_messages){0}, err);
    }
    if (status == HL_OK)
        status = run_batches(&run, options, err);

    hl_feed_free(run.feed);
    hl_services_free(run.services);
    hl_writer_free(run.writer);
    if (run.source)
        run.source->ops->destroy(run.source);
    hl_storage_free(storage);
    hl_runtime_free(&runtime);
    return status;
}
