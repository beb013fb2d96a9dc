#include "stream/probe.h"

#include <stdio.h>

#include "base/options.h"
#include "stream/census.h"
#include "write/journal.h"

enum {
    LOOK_PERIOD_US = 200000,
    SHOWN_INSTANTS = 60,
    STALL_TRIGGERS = 3,
    MIN_STALL_MS = 30000,
};

struct hl_probe {
    hl_stream_job *job;
    hl_services *services;
    hl_vitals *vitals;
    hl_census *census; /* NULL without a table. */
    int64_t next_look_us;
    int64_t next_change_us; /* Changes of the table are shown no more often than it is looked at. */
    hl_offset_ranges ranges;

    /* What the vitals have been told of. */
    hl_timeline timeline;
    int64_t stage_us[HL_STAGE_COUNT];
    int64_t stage_us_at_commit[HL_STAGE_COUNT];
    uint64_t lost_offsets;
    uint64_t catalog_failures;
};

static int64_t now_ms(void)
{
    return hl_system_clock()->now_ms(hl_system_clock());
}

static json_t *list_settings(const hl_options *options)
{
    json_t *list = json_array();
    for (size_t i = 0; i < options->values.count; i++) {
        const hl_property *each = &options->values.items[i];
        json_t *value = hl_options_is_secret(options, each->key) ? json_null() : hl_document_text(each->value);
        json_array_append_new(list, json_pack("{s:o, s:o}", "name", hl_document_text(each->key), "value", value));
    }
    return list;
}

static json_t *describe_table(const hl_stream_job *job)
{
    hl_buf rule = {0};
    hl_writer_describe(job->writer, &rule);
    json_t *table = json_pack("{s:o, s:o}", "location", hl_document_text(job->storage->location), "description",
                              hl_document_text(hl_buf_text(&rule)));
    hl_buf_free(&rule);
    return table;
}

static json_t *describe_time(const hl_table *table, const hl_time *time)
{
    int64_t time_ms = hl_time_is_set(time) ? hl_time_to_ms(table, time) : 0;
    return time_ms ? json_real((double)time_ms / 1000) : json_null();
}

/* An action is named as it was requested, so that a finished compaction can be told from a commit. */
static json_t *list_instants(const hl_table *table, const hl_timeline *timeline)
{
    json_t *list = json_array();
    for (size_t i = timeline->count - HL_MIN(timeline->count, SHOWN_INSTANTS); i < timeline->count; i++) {
        const hl_instant *each = &timeline->items[i];
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:s, s:o, s:o}", "instant", each->time.text, "action",
                                        hl_action_name(table, each->action, HL_STATE_REQUESTED), "state",
                                        hl_state_name(each->state), "start_time", describe_time(table, &each->time),
                                        "end_time", describe_time(table, &each->completed)));
    }
    return list;
}

static int64_t find_last_commit_ms(const hl_table *table, const hl_timeline *timeline)
{
    for (size_t i = timeline->count; i-- > 0;)
        if (hl_instant_is_completed_write(&timeline->items[i]))
            return hl_time_to_ms(table, &timeline->items[i].completed);
    return 0;
}

static void look_at_table(hl_probe *probe)
{
    const hl_table *table = hl_writer_table(probe->job->writer);
    const hl_timeline *timeline = hl_writer_timeline(probe->job->writer);
    if (!table || hl_monotonic_us() < probe->next_change_us)
        return;
    bool has_changed = !hl_timelines_agree(timeline, &probe->timeline);
    if (has_changed) {
        probe->next_change_us = hl_monotonic_us() + LOOK_PERIOD_US;
        hl_vec_free(&probe->timeline);
        probe->timeline = hl_timeline_copy(timeline);
        json_t *instants = list_instants(table, timeline);
        hl_readings *readings = hl_vitals_begin(probe->vitals);
        hl_document_replace(&readings->documents.timeline, instants);
        if (!readings->figures[HL_FIGURE_LAST_COMMIT_MS])
            readings->figures[HL_FIGURE_LAST_COMMIT_MS] = (uint64_t)find_last_commit_ms(table, timeline);
        hl_vitals_end(probe->vitals);
    }
    hl_census_step(probe->census, has_changed);
}

/* When something that `holds` began; 0 once it does not. */
static void keep_since(int64_t *since_us, bool holds, int64_t now_us)
{
    *since_us = !holds ? 0 : *since_us ? *since_us : now_us;
}

static void copy_source(hl_probe *probe, hl_readings *readings)
{
    const hl_source *source = probe->job->source;
    hl_source_state state = source->ops->state(source);
    uint64_t pending = probe->job->pipeline.pending.read + probe->job->pipeline.sealed.read;
    uint64_t lag = source->is_kafka ? 0 : state.lag + pending;
    probe->ranges.count = readings->lags.count = 0;
    source->ops->list_ranges(source, &probe->ranges);
    readings->oldest_ms = 0;
    for (size_t i = 0; i < probe->ranges.count; i++) {
        const hl_offset_range *range = &probe->ranges.items[i];
        hl_partition_lag partition = {.partition = range->partition, .committed = range->committed, .lag = range->lag};
        snprintf(partition.topic, sizeof partition.topic, "%s", range->topic);
        hl_vec_push(&readings->lags, partition);
        lag += range->lag;
        if (range->oldest_ms > 0 && (!readings->oldest_ms || range->oldest_ms < readings->oldest_ms))
            readings->oldest_ms = range->oldest_ms;
    }
    readings->figures[HL_FIGURE_LAG] = lag;
    readings->figures[HL_FIGURE_LOST] += state.lost_offsets - probe->lost_offsets;
    probe->lost_offsets = state.lost_offsets;
    keep_since(&readings->behind_since_us, lag > 0, readings->heard_us);
    keep_since(&readings->cut_off_since_us, state.is_cut_off, readings->heard_us);
    uint64_t read = readings->figures[HL_FIGURE_MESSAGES] + pending;
    hl_readings_offer_sample(readings, (hl_sample){now_ms(), read + state.lag, read, lag});
}

static void copy_services(hl_probe *probe, hl_readings *readings)
{
    hl_service_news news;
    size_t count = 0;
    for (; count < HL_MAX_SERVICES && hl_services_take_news(probe->services, count, &news); count++) {
        hl_service_reading *total = &readings->services[count];
        *total = (hl_service_reading){
            news.name,       total->runs + news.runs, total->failures + news.failures, total->busy_us + news.busy_us,
            news.is_running, news.is_failing};
    }
    readings->service_count = count;

    hl_catalog_lag catalog = hl_services_catalog_lag(probe->services);
    readings->figures[HL_FIGURE_CATALOG_COMMITS] = catalog.commits;
    readings->figures[HL_FIGURE_CATALOG_MS] = (uint64_t)catalog.behind_ms;
    readings->figures[HL_FIGURE_CATALOG_FAILURES] += catalog.failures - probe->catalog_failures;
    probe->catalog_failures = catalog.failures;
    readings->is_catalog_failing = catalog.is_failing;
}

static void copy_job(hl_probe *probe, hl_readings *readings)
{
    readings->heard_us = hl_monotonic_us();
    probe->next_look_us = readings->heard_us + LOOK_PERIOD_US;
    copy_source(probe, readings);
    if (probe->services)
        copy_services(probe, readings);
    for (size_t i = 0; i < HL_STAGE_COUNT; i++) {
        readings->stage_us[i] += probe->job->pipeline.stage_us[i] - probe->stage_us[i];
        probe->stage_us[i] = probe->job->pipeline.stage_us[i];
    }
}

void hl_probe_look(hl_probe *probe, bool is_needed)
{
    if (!probe || (!is_needed && hl_monotonic_us() < probe->next_look_us))
        return;
    copy_job(probe, hl_vitals_begin(probe->vitals));
    hl_vitals_end(probe->vitals);
    /* A look that is needed comes on a commit's way, and this part can wait. */
    if (probe->census && !is_needed)
        look_at_table(probe);
}

void hl_probe_note_commit(hl_probe *probe, const hl_ingest_commit *commit, uint64_t read_bytes, int64_t duration_us)
{
    if (!probe)
        return;
    if (probe->census)
        look_at_table(probe);
    hl_commit_reading noted = {.time_ms = now_ms(), .messages = commit->messages};
    snprintf(noted.instant, sizeof noted.instant, "%s", commit->instant);
    for (size_t i = 0; i < HL_STAGE_COUNT; i++) {
        noted.stage_us[i] = probe->job->pipeline.stage_us[i] - probe->stage_us_at_commit[i];
        probe->stage_us_at_commit[i] = probe->job->pipeline.stage_us[i];
    }
    const uint64_t added[HL_FIGURE_COUNT] = {
        [HL_FIGURE_APPLIED] = commit->applied,
        [HL_FIGURE_STALE] = commit->stale,
        [HL_FIGURE_FILTERED] = commit->filtered,
        [HL_FIGURE_TOMBSTONES] = commit->tombstones,
        [HL_FIGURE_DEAD_LETTERS] = commit->dead_letters,
        [HL_FIGURE_EXTRA_ROWS] = commit->extra_rows,
        [HL_FIGURE_NULLED] = commit->nulled,
        [HL_FIGURE_READ_BYTES] = read_bytes,
        [HL_FIGURE_WRITTEN_BYTES] = commit->bytes,
        [HL_FIGURE_WRITTEN_FILES] = commit->files,
    };
    hl_readings *readings = hl_vitals_begin(probe->vitals);
    for (size_t i = 0; i < HL_FIGURE_COUNT; i++)
        readings->figures[i] += added[i];
    hl_readings_add_commit(readings, &noted, duration_us);
    hl_document_replace(&readings->documents.error, NULL);
    readings->behind_since_us = 0;
    copy_job(probe, readings);
    hl_vitals_end(probe->vitals);
}

void hl_probe_note_finishing(hl_probe *probe)
{
    if (!probe)
        return;
    hl_vitals_begin(probe->vitals)->phase = HL_PHASE_FINISHING;
    hl_vitals_end(probe->vitals);
}

hl_probe *hl_probe_new(hl_stream_job *job, hl_services *services)
{
    hl_vitals *vitals = job->pipeline.vitals;
    if (!vitals)
        return NULL;
    hl_probe *probe = hl_new(hl_probe);
    *probe = (hl_probe){job, services, vitals, job->writer ? hl_census_new(job->writer, vitals) : NULL};
    json_t *settings = list_settings(job->pipeline.options);
    json_t *table = job->writer ? describe_table(job) : NULL;
    hl_readings *readings = hl_vitals_begin(vitals);
    hl_document_replace(&readings->documents.settings, settings);
    hl_document_replace(&readings->documents.table, table);
    readings->phase = HL_PHASE_RUNNING;
    copy_job(probe, readings);
    hl_vitals_end(vitals);
    return probe;
}

void hl_probe_free(hl_probe *probe)
{
    if (!probe)
        return;
    hl_probe_look(probe, true);
    probe->next_change_us = 0;
    if (probe->census)
        look_at_table(probe);
    hl_census_free(probe->census);
    hl_vec_free(&probe->ranges);
    hl_vec_free(&probe->timeline);
    free(probe);
}

void hl_probe_note_start(hl_vitals *vitals, const hl_options *options)
{
    if (!vitals)
        return;
    int64_t patience_ms = hl_options_get(options, "stalled-after")
                              ? hl_options_number(options, "stalled-after")
                              : HL_MAX(STALL_TRIGGERS * hl_options_number(options, "trigger"), MIN_STALL_MS);
    json_t *settings = list_settings(options);
    hl_readings *readings = hl_vitals_begin(vitals);
    readings->patience_us = patience_ms * 1000;
    readings->figures[HL_FIGURE_RESTARTS] += readings->phase == HL_PHASE_FAILED;
    hl_document_replace(&readings->documents.settings, settings);
    hl_vitals_end(vitals);
}

void hl_probe_note_end(hl_vitals *vitals, hl_status status, const hl_error *err)
{
    if (!vitals)
        return;
    hl_readings *readings = hl_vitals_begin(vitals);
    readings->phase = status == HL_OK ? HL_PHASE_FINISHED : HL_PHASE_FAILED;
    hl_document_replace(&readings->documents.error, status == HL_OK ? NULL : hl_document_text(err->message));
    for (size_t i = 0; i < readings->service_count; i++)
        readings->services[i].is_running = false;
    hl_vitals_end(vitals);
}
