#include "inspect/inspect.h"
#include "output/json.h"
#include "storage/lease.h"
#include "storage/local.h"
#include "table/commit.h"
#include "table/schema.h"

static const hl_result_column columns[] = {
    {"name", HL_TYPE_STRING},
    {"location", HL_TYPE_STRING},
    {"type", HL_TYPE_STRING},
    {"table_version", HL_TYPE_LONG},
    {"key", HL_TYPE_STRING},
    {"order_by", HL_TYPE_STRING},
    {"partition_by", HL_TYPE_STRING},
    {"merge", HL_TYPE_STRING},
    {"partial_updates", HL_TYPE_BOOLEAN},
    {"metadata_indexes", HL_TYPE_STRING},
    {"schema", HL_TYPE_STRING},
    {"partitions", HL_TYPE_LONG},
    {"file_groups", HL_TYPE_LONG},
    {"base_files", HL_TYPE_LONG},
    {"base_bytes", HL_TYPE_LONG},
    {"log_files", HL_TYPE_LONG},
    {"log_bytes", HL_TYPE_LONG},
    {"last_commit", HL_TYPE_STRING},
    {"pending_instants", HL_TYPE_LONG},
    {"kafka_offsets", HL_TYPE_STRING},
    {"starting_offsets", HL_TYPE_STRING},
    {"lock_holder", HL_TYPE_STRING},
    {"lag", HL_TYPE_LONG},
    {"lag_by_partition", HL_TYPE_STRING},
};

static void add_names(hl_result *out, const hl_names *names)
{
    char *joined = hl_names_join(names, ",");
    hl_result_add_unless_empty(out, joined);
    free(joined);
}

/* In the words of the flags that would make such a table. */
static void add_settings(const hl_table *table, hl_result *out)
{
    const hl_table_config *config = &table->config;
    const hl_merge_rule *merge = &config->merge;
    hl_result_add_text(out, config->name);
    hl_result_add_text(out, table->storage->location);
    hl_result_add_text(out, config->is_merge_on_read ? "mor" : "cow");
    hl_result_add_long(out, config->version);
    add_names(out, &config->key_fields);
    add_names(out, &merge->ordering_fields);
    add_names(out, &config->partition_fields);
    hl_result_add_text(out, merge->unsupported ? "custom" : merge->orders_base ? "event-time" : "commit-time");
    hl_result_add_boolean(out, merge->fill == HL_FILL_NULLS);
    hl_result_add_unless_empty(out, hl_properties_get(&config->properties, "hoodie.table.metadata.partitions"));
}

static hl_status add_schema(const hl_subject *subject, hl_result *out, hl_error *err)
{
    hl_table_schema schema = {0};
    hl_buf text = {0};
    hl_status status = hl_table_schema_load(subject->table, subject->timeline, NULL, &schema, err);
    hl_schema_print(&schema.fields, &text);
    hl_result_add_unless_empty(out, hl_buf_text(&text));
    hl_buf_free(&text);
    hl_table_schema_free(&schema);
    return status;
}

static hl_status add_sizes(const hl_subject *subject, hl_result *out, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = hl_subject_list_slices(subject, &slices, err);
    uint64_t partitions = 0, base_files = 0, base_bytes = 0, log_files = 0, log_bytes = 0;
    for (size_t i = 0; i < slices.count; i++) {
        const hl_file_slice *slice = &slices.items[i];
        partitions += strcmp(slice->partition, i > 0 ? slices.items[i - 1].partition : "") != 0;
        base_files += slice->base.name != NULL;
        base_bytes += slice->base.size;
        log_files += slice->logs.count;
        log_bytes += hl_file_slice_log_bytes(slice);
    }
    const uint64_t counts[] = {partitions, slices.count, base_files, base_bytes, log_files, log_bytes};
    for (size_t i = 0; i < HL_COUNT(counts); i++)
        hl_result_add_long(out, (int64_t)counts[i]);
    hl_file_slices_free(&slices);
    return status;
}

static void add_activity(const hl_timeline *timeline, hl_result *out)
{
    const char *last_commit = NULL;
    int64_t pending = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        pending += timeline->items[i].state != HL_STATE_COMPLETED;
        if (hl_instant_is_completed_write(&timeline->items[i]))
            last_commit = timeline->items[i].time.text;
    }
    hl_result_add_text(out, last_commit);
    hl_result_add_long(out, pending);
}

/* Hudi Streamer keeps the positions of other sources under the same keys; Kafka's is `topic,0:1500,1:1720`. */
static bool is_kafka_position(const char *text)
{
    const char *offsets = text ? strchr(text, ',') : NULL;
    return offsets && strchr(offsets, ':') && offsets[strspn(offsets, "0123456789,:")] == '\0';
}

/* Streamer's key holds the first topic of a stream, so the others follow in the same form. */
static void append_other_topics(const char *all_topics, hl_buf *position)
{
    json_t *topics = all_topics ? json_loads(all_topics, 0, NULL) : NULL;
    size_t first_size = strcspn(hl_buf_text(position), ",");
    const char *name;
    json_t *topic;
    json_object_foreach(topics, name, topic)
    {
        if (hl_view_equal(hl_view_of(name), hl_view_at(position->data, first_size)))
            continue;
        hl_buf_printf(position, " %s", name);
        const char *partition;
        json_t *offset;
        json_object_foreach(json_object_get(topic, "offsets"), partition, offset)
            hl_buf_printf(position, ",%s:%" JSON_INTEGER_FORMAT, partition, json_integer_value(offset));
    }
    json_decref(topics);
}

/* From `a,0:15,1:17 b,0:2` to Spark's {"a":{"0":15,"1":17},"b":{"0":2}}. */
static void append_for_spark(const char *position, hl_buf *out)
{
    hl_names topics = {0};
    hl_names_split(position, ' ', &topics);
    for (size_t t = 0; t < topics.count; t++) {
        hl_names parts = {0};
        hl_names_split(topics.items[t], ',', &parts);
        hl_buf_append_byte(out, t ? ',' : '{');
        hl_json_append_string(hl_view_of(parts.count ? parts.items[0] : ""), out);
        hl_buf_append_text(out, ":{");
        for (size_t i = 1; i < parts.count; i++) {
            int digits = (int)strcspn(parts.items[i], ":");
            hl_buf_printf(out, "%s\"%.*s\"%s", i > 1 ? "," : "", digits, parts.items[i], parts.items[i] + digits);
        }
        hl_buf_append_text(out, t + 1 < topics.count ? "}" : "}}");
        hl_names_free(&parts);
    }
    hl_names_free(&topics);
}

/* None once Spark's sink has read on from there. */
static hl_status add_starting_offsets(const hl_subject *subject, const char *position, hl_result *out, hl_error *err)
{
    static const char *const keys[] = {HL_CHECKPOINT_KEY_V2, HL_CHECKPOINT_KEY, HL_SPARK_SINK_KEY, NULL};
    hl_properties newest = {0};
    hl_buf json = {0};
    hl_status status =
        *position ? hl_timeline_find_extra(subject->table, subject->timeline, keys, &newest, err) : HL_OK;
    if (!hl_properties_get(&newest, HL_SPARK_SINK_KEY))
        append_for_spark(position, &json);
    hl_result_add_unless_empty(out, hl_buf_text(&json));
    hl_buf_free(&json);
    hl_properties_free(&newest);
    return status;
}

static hl_status add_offsets(const hl_subject *subject, hl_result *out, hl_error *err)
{
    static const char *const keys[] = {HL_CHECKPOINT_KEY_V2, HL_CHECKPOINT_KEY, NULL};
    hl_properties extra = {0};
    hl_status status = hl_timeline_find_extra(subject->table, subject->timeline, keys, &extra, err);
    const char *position = hl_properties_get(&extra, HL_CHECKPOINT_KEY_V2);
    if (!position)
        position = hl_properties_get(&extra, HL_CHECKPOINT_KEY);
    hl_buf offsets = {0};
    if (is_kafka_position(position)) {
        hl_buf_append_text(&offsets, position);
        append_other_topics(hl_properties_get(&extra, HL_TOPIC_OFFSETS_KEY), &offsets);
    }
    hl_result_add_unless_empty(out, hl_buf_text(&offsets));
    if (status == HL_OK)
        status = add_starting_offsets(subject, hl_buf_text(&offsets), out, err);
    hl_buf_free(&offsets);
    hl_properties_free(&extra);
    return status;
}

/* Of several streams, it names one. */
static hl_status add_lock_holder(hl_storage *storage, hl_result *out, hl_error *err)
{
    char *holder;
    hl_entries streams = {0};
    hl_status (*find_holder)(hl_storage *, const char *, char **, hl_error *) =
        storage->remote ? hl_lease_find_holder : hl_local_find_holder;
    hl_status status = find_holder(storage, HL_WRITER_LOCK, &holder, err);
    if (status == HL_OK && !holder)
        status = storage->ops->list(storage, HL_STREAMS_DIR, &streams, err);
    for (size_t i = 0; status == HL_OK && !holder && i < streams.count; i++) {
        const char *name = streams.items[i].name;
        char *path = hl_format(HL_STREAMS_DIR "/%.*s.lock", (int)strcspn(name, "."), name);
        if (hl_text_ends_with(name, HL_TOPICS_SUFFIX))
            status = find_holder(storage, path, &holder, err);
        free(path);
    }
    hl_entries_free(&streams);
    hl_result_add_text(out, holder);
    free(holder);
    return status;
}

static void add_lag(hl_table_lag *lag, hl_result *out)
{
    if (lag)
        hl_result_add_long(out, (int64_t)lag->total);
    else
        hl_result_add_null(out);
    hl_result_add_text(out, lag ? hl_buf_text(&lag->by_partition) : NULL);
}

hl_status hl_report_table(const hl_subject *subject, hl_table_lag *lag, hl_result *out, hl_error *err)
{
    *out = hl_result_make(columns, HL_COUNT(columns));
    add_settings(subject->table, out);
    hl_status status = add_schema(subject, out, err);
    if (status == HL_OK)
        status = add_sizes(subject, out, err);
    if (status != HL_OK)
        return status;
    add_activity(subject->timeline, out);
    status = add_offsets(subject, out, err);
    if (status == HL_OK)
        status = add_lock_holder(subject->table->storage, out, err);
    if (status == HL_OK)
        add_lag(lag, out);
    return status;
}
