/* `--dry-run`: what a run would do, found by opening it as a real one and committing nothing. */

#include "base/foreign_keys.h"
#include "base/option_table.h"
#include "base/options.h"
#include "columns/result.h"
#include "stream/job.h"
#include "stream/kafka/settings.h"
#include "stream/stream.h"

#define PATIENCE_US 10000000

static void add_row(hl_result *report, const char *item, const char *name, const char *value, const char *note)
{
    hl_result_add_text(report, item);
    hl_result_add_text(report, name);
    hl_result_add_text(report, value);
    hl_result_add_text(report, note);
    for (int i = 0; i < 3; i++)
        hl_result_add_null(report);
}

static void add_known_option(const hl_options *options, const hl_property *option, hl_result *report)
{
    const hl_option_spec *spec = hl_option_find(option->key);
    const char *spelling = hl_properties_get(&options->spellings, option->key);
    hl_buf note = {0};
    if (strcmp(spec->info.name, "kafka.") == 0)
        hl_kafka_setting_explain(option->key + strlen("kafka."), &note);
    else if (strchr(spec->info.name, '.') || strcmp(spelling, option->key) == 0)
        hl_buf_append_text(&note, "honoured");
    else
        hl_buf_printf(&note, "honoured, as --%s", option->key);
    add_row(report, "option", spelling, hl_options_is_secret(options, option->key) ? NULL : option->value,
            hl_buf_text(&note));
    hl_buf_free(&note);
}

static void add_idle_option(const char *key, hl_result *report)
{
    hl_key_verdict verdict;
    const hl_key_rule *rule = hl_key_rule_find(key, &verdict);
    /* A refused key gets this far only with a value that asks for what is done anyway. */
    bool is_ignored = !rule || verdict == HL_KEY_IGNORED;
    char *note = hl_format("%s: %s", hl_key_verdict_name(is_ignored ? HL_KEY_IGNORED : HL_KEY_UNNEEDED),
                           rule ? rule->reason : "unknown option");
    add_row(report, "option", key, NULL, note);
    free(note);
}

static void add_options(const hl_options *options, hl_result *report)
{
    for (size_t i = 0; i < options->values.count; i++)
        if (strcmp(options->values.items[i].key, "dry-run") != 0)
            add_known_option(options, &options->values.items[i], report);
    for (size_t i = 0; i < options->reported.count; i++)
        add_idle_option(options->reported.items[i], report);
}

static void add_table(const hl_stream_job *job, hl_result *report)
{
    hl_buf rule = {0};
    hl_writer_describe(job->writer, &rule);
    add_row(report, "table", job->storage->location, hl_buf_text(&rule),
            hl_writer_table(job->writer) ? "exists" : "would be made");
    hl_buf_free(&rule);
}

static void add_schema(const char *name, const hl_field *schema, hl_result *report)
{
    hl_buf text = {0};
    if (schema)
        hl_schema_print(schema, &text);
    add_row(report, "schema", name, schema ? hl_buf_text(&text) : NULL,
            schema ? NULL : "would be inferred from the first messages");
    hl_buf_free(&text);
}

static void add_ranges(const hl_source *source, hl_result *report)
{
    hl_offset_ranges ranges = {0};
    source->ops->list_ranges(source, &ranges);
    for (size_t i = 0; i < ranges.count; i++) {
        const hl_offset_range *range = &ranges.items[i];
        hl_result_add_text(report, "offsets");
        hl_result_add_text(report, range->topic);
        hl_result_add_null(report);
        hl_result_add_text(report, source->ops->state(source).has_end ? NULL : "and what follows");
        hl_result_add_long(report, range->partition);
        hl_result_add_long(report, range->start);
        hl_result_add_long(report, range->end);
    }
    hl_vec_free(&ranges);
}

/* So that the key, ordering and partition fields and `--sql` are checked against an inferred schema too. */
static hl_status infer_schema(hl_stream_job *job, hl_error *err)
{
    hl_source *source = job->source;
    int64_t deadline_us = hl_monotonic_us() + PATIENCE_US;
    hl_messages messages = {0};
    hl_status status = HL_OK;
    while (status == HL_OK && !messages.count && source->ops->state(source).lag && hl_monotonic_us() < deadline_us)
        status = source->ops->peek(source, SIZE_MAX, 100, &messages, err);
    return status == HL_OK && messages.count ? hl_stream_job_sample(job, err) : status;
}

static hl_status fill_report(hl_stream_job *job, const hl_options *given, hl_result *report, hl_error *err)
{
    /* Lines taken from a socket would be lost to the real run. */
    hl_status status = job->source->is_kafka ? hl_stream_job_seek(job, err) : HL_OK;
    if (status != HL_OK)
        return status;
    add_options(given, report);
    if (job->writer)
        add_table(job, report);
    add_ranges(job->source, report);
    if (!hl_feed_has_schema(job->feed))
        status = infer_schema(job, err);
    const hl_pipeline *pipeline = &job->pipeline;
    add_schema("input", pipeline->decoder ? &pipeline->schema : NULL, report);
    if (pipeline->decoder && pipeline->transform)
        add_schema("after --sql", hl_transform_schema(pipeline->transform), report);
    return status;
}

hl_status hl_stream_dry_run(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                            hl_error *err)
{
    static const hl_result_column columns[] = {
        {"item", HL_TYPE_STRING},    {"name", HL_TYPE_STRING}, {"value", HL_TYPE_STRING}, {"note", HL_TYPE_STRING},
        {"partition", HL_TYPE_LONG}, {"start", HL_TYPE_LONG},  {"end", HL_TYPE_LONG}};
    hl_result report = hl_result_make(columns, HL_COUNT(columns));
    hl_options *looking = hl_options_copy(options);
    hl_status status = hl_options_set(looking, "dry-run", "true", err);
    if (status == HL_OK) {
        hl_stream_job job;
        status = hl_stream_job_open(location, looking, &(hl_stream_host){0}, false, &job, err);
        if (status == HL_OK)
            status = fill_report(&job, options, &report, err);
        hl_stream_job_free(&job);
    }
    if (status == HL_OK)
        hl_result_export(&report, out);
    hl_result_free(&report);
    hl_options_free(looking);
    return status;
}
