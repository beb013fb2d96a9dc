#include "monitor/status.h"

static json_t *count_of(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static double seconds_of_ms(int64_t time_ms)
{
    return (double)time_ms / 1e3;
}

static json_t *list_or_empty(json_t *list)
{
    return list ? json_incref(list) : json_array();
}

static json_t *describe_stages(const int64_t stage_us[HL_STAGE_COUNT])
{
    json_t *stages = json_object();
    for (size_t i = 0; i < HL_STAGE_COUNT; i++)
        json_object_set_new(stages, hl_stage_names[i], json_real((double)stage_us[i] / 1e6));
    return stages;
}

static json_t *list_lags(const hl_readings *readings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < readings->lags.count; i++) {
        const hl_partition_lag *each = &readings->lags.items[i];
        json_array_append_new(list, json_pack("{s:o, s:i, s:I, s:o}", "topic", hl_document_text(each->topic),
                                              "partition", each->partition, "committed", (json_int_t)each->committed,
                                              "lag", count_of(each->lag)));
    }
    return list;
}

static json_t *list_samples(const hl_readings *readings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < readings->sample_count; i++) {
        const hl_sample *each = &readings->samples[i];
        json_array_append_new(list, json_pack("{s:f, s:o, s:o, s:o}", "time", seconds_of_ms(each->time_ms), "arrived",
                                              count_of(each->arrived), "read", count_of(each->read), "peak_lag",
                                              count_of(each->peak_lag)));
    }
    return list;
}

static json_t *list_commits(const hl_readings *readings)
{
    json_t *list = json_array();
    uint64_t end = readings->figures[HL_FIGURE_COMMITS];
    for (uint64_t i = end - HL_MIN(end, HL_RECENT_COMMITS); i < end; i++) {
        const hl_commit_reading *each = &readings->commits[i % HL_RECENT_COMMITS];
        json_array_append_new(list, json_pack("{s:s, s:f, s:o, s:o}", "instant", each->instant, "time",
                                              seconds_of_ms(each->time_ms), "messages", count_of(each->messages),
                                              "stage_seconds", describe_stages(each->stage_us)));
    }
    return list;
}

static json_t *list_services(const hl_readings *readings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < readings->service_count; i++) {
        const hl_service_reading *each = &readings->services[i];
        json_array_append_new(list, json_pack("{s:s, s:o, s:o, s:f, s:b, s:b}", "name", each->name, "runs",
                                              count_of(each->runs), "failures", count_of(each->failures), "seconds",
                                              (double)each->busy_us / 1e6, "running", each->is_running, "failing",
                                              each->is_failing));
    }
    return list;
}

static void add_details(const hl_readings *readings, json_t *pipeline)
{
    const struct hl_documents *documents = &readings->documents;
    json_object_set_new(pipeline, "stage_seconds", describe_stages(readings->stage_us));
    json_object_set_new(pipeline, "kafka_partitions", list_lags(readings));
    json_object_set_new(pipeline, "history", list_samples(readings));
    json_object_set_new(pipeline, "recent_commits", list_commits(readings));
    json_object_set_new(pipeline, "services", list_services(readings));
    json_object_set_new(pipeline, "timeline", list_or_empty(documents->timeline));
    json_object_set_new(pipeline, "files", list_or_empty(documents->files));
    json_object_set_new(pipeline, "recent_dead_letters", list_or_empty(documents->dead_letters));
    json_object_set_new(pipeline, "recent_warnings", list_or_empty(documents->warnings));
    json_object_set_new(pipeline, "settings", list_or_empty(documents->settings));
}

static json_t *describe_pipeline(const hl_pipeline_status *status, bool is_detailed)
{
    const hl_readings *readings = &status->readings;
    json_t *pipeline = json_pack("{s:O, s:s, s:s?, s:O?, s:O?}", "name", status->name, "state", status->health.state,
                                 "reason", *status->health.reason ? status->health.reason : NULL, "error",
                                 readings->documents.error, "table", readings->documents.table);
    for (size_t i = 0; i < HL_FIGURE_COUNT; i++) {
        uint64_t amount = readings->figures[i];
        int divisor = hl_figures[i].divisor;
        json_object_set_new(pipeline, hl_figures[i].key,
                            divisor == 1 ? count_of(amount) : json_real((double)amount / divisor));
    }
    if (is_detailed)
        add_details(readings, pipeline);
    return pipeline;
}

static int append_json(const char *text, size_t size, void *out)
{
    hl_buf_append(out, text, size);
    return 0;
}

void hl_status_print_json(const hl_process_status *status, const char *detailed, hl_buf *out)
{
    json_t *pipelines = json_array();
    for (size_t i = 0; i < status->pipelines.count; i++) {
        const hl_pipeline_status *each = &status->pipelines.items[i];
        json_array_append_new(
            pipelines, describe_pipeline(each, !detailed || strcmp(detailed, json_string_value(each->name)) == 0));
    }
    json_t *whole = json_pack("{s:s, s:f, s:f, s:f, s:o, s:o, s:o}", "version", HOODLET_VERSION, "time", status->now_s,
                              "start_time", status->start_s, "cpu_seconds", status->cpu_s, "memory_bytes",
                              count_of(status->resident_bytes), "memory_limit_bytes",
                              count_of(status->memory_limit_bytes), "pipelines", pipelines);
    HL_ASSERT(json_dump_callback(whole, append_json, out, JSON_COMPACT | JSON_REAL_PRECISION(13)) == 0);
    hl_buf_append_byte(out, '\n');
    json_decref(whole);
}
