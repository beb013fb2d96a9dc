#include "stream/feed.h"

#include <inttypes.h>

#include "base/log.h"
#include "stream/track.h"

/* A chunk's messages and its columns fit in one core's cache together. */
#define CHUNK_BYTES (512 * HL_KIB)
/* Bounds the tracks' memory where chunks are cut short; the rest of the round is lent again. */
#define MAX_CHUNKS 64

/* One task's part of a round. */
typedef struct chunk {
    const hl_source *source;
    size_t start; /* Among the lent messages. */
    hl_records records;
    hl_track *track;
    size_t cut_count; /* The messages that it was first given, */
    size_t cut_bytes; /* and their size. */
} chunk;

struct hl_feed {
    hl_source *source;
    hl_pipeline *pipeline;
    const hl_runtime *runtime;
    bool needs_wider_schema;
    chunk chunks[MAX_CHUNKS];

    /* Of the round, and the coordinator's alone. */
    size_t consumed;
    bool is_cut_short;
    int64_t charged_us;
};

hl_feed *hl_feed_new(hl_source *source, hl_pipeline *pipeline, const hl_runtime *runtime)
{
    hl_feed *feed = hl_new(hl_feed);
    *feed = (hl_feed){.source = source, .pipeline = pipeline, .runtime = runtime};
    return feed;
}

static void drop_tracks(hl_feed *feed)
{
    for (size_t i = 0; i < MAX_CHUNKS; i++) {
        hl_track_free(feed->chunks[i].track);
        feed->chunks[i].track = NULL;
    }
}

void hl_feed_free(hl_feed *feed)
{
    if (!feed)
        return;
    drop_tracks(feed);
    free(feed);
}

bool hl_feed_has_schema(const hl_feed *feed)
{
    return feed->pipeline->decoder && !feed->needs_wider_schema;
}

static void add_place(const hl_source *source, size_t message, hl_error *err)
{
    hl_origin origin = source->ops->origin(source, message);
    if (source->is_kafka)
        hl_error_add_context(err, "bad message in topic %s, partition %" PRId32 ", offset %" PRId64, origin.topic,
                             origin.partition, origin.offset);
    else
        hl_error_add_context(err, "bad message from %s, line %" PRId64, origin.topic, origin.offset);
}

static void log_schema(const char *how, const hl_field *schema)
{
    hl_buf text = {0};
    hl_schema_print(schema, &text);
    hl_log(HL_LOG_INFO, "%s schema: %s", how, hl_buf_text(&text));
    hl_buf_free(&text);
}

/* Leaves *out zeroed if the first value is to become a dead letter before there can be a schema. */
static hl_status find_schema(const hl_feed *feed, const hl_view *values, size_t count, hl_field *out, hl_error *err)
{
    const hl_pipeline *pipeline = feed->pipeline;
    if (feed->needs_wider_schema) {
        *out = hl_field_copy(&pipeline->schema);
        return hl_input_schema_widen(pipeline->options, values, count, out, err);
    }
    const hl_field *known = hl_pipeline_table_schema(pipeline);
    hl_status status = hl_input_schema(pipeline->options, known, values, count, out, err);
    if (status != HL_BAD_INPUT || !count || known || !pipeline->outlasts_bad_messages)
        return status;
    hl_field of_first;
    hl_error ignored;
    bool is_first_bad = hl_input_schema(pipeline->options, NULL, values, 1, &of_first, &ignored) == HL_BAD_INPUT;
    hl_field_free(&of_first);
    return is_first_bad ? HL_OK : status;
}

hl_status hl_feed_settle_schema(hl_feed *feed, hl_messages samples, hl_error *err)
{
    hl_pipeline *pipeline = feed->pipeline;
    bool is_widened = feed->needs_wider_schema;
    bool is_inferred = !is_widened && hl_input_needs_samples(pipeline->options, hl_pipeline_table_schema(pipeline));
    size_t first = 0;
    while (first < samples.count && !samples.values[first].data)
        first++;
    if (is_inferred && first == samples.count)
        return HL_OK;

    HL_VEC(hl_view) values = {0};
    for (size_t i = first; i < samples.count; i++)
        if (samples.values[i].data)
            hl_vec_push(&values, samples.values[i]);
    hl_field schema = {0};
    hl_status status = find_schema(feed, values.items, values.count, &schema, err);
    if (status == HL_BAD_INPUT && is_inferred)
        add_place(feed->source, first, err);
    if (status == HL_OK && schema.name) {
        drop_tracks(feed);
        feed->needs_wider_schema = false;
        status = hl_pipeline_set_schema(pipeline, &schema, true, err);
        if (status == HL_OK && pipeline->writer && (is_widened || is_inferred))
            log_schema(is_widened ? "widened" : "inferred", &schema);
    }
    hl_field_free(&schema);
    hl_vec_free(&values);
    return status;
}

static hl_origin origin_in_chunk(const void *context, size_t record)
{
    const chunk *self = context;
    return self->source->ops->origin(self->source, self->start + record);
}

static void blame_in_chunk(const void *context, size_t record, const char *reason, hl_error *err)
{
    const chunk *self = context;
    hl_error_set(err, HL_BAD_INPUT, "%s", reason);
    add_place(self->source, self->start + record, err);
}

static hl_parcel parcel_of(const chunk *self)
{
    return (hl_parcel){self->records, origin_in_chunk, blame_in_chunk, self, self->source->is_kafka};
}

static hl_status prepare_chunk(void *context, size_t index, hl_error *err)
{
    const hl_feed *feed = context;
    hl_parcel parcel = parcel_of(&feed->chunks[index]);
    return hl_track_prepare(feed->chunks[index].track, &parcel, err);
}

/* Returns how many chunks the round has. */
static size_t cut_into_chunks(hl_feed *feed, hl_messages messages)
{
    size_t count = 0;
    for (size_t start = 0; start < messages.count && count < MAX_CHUNKS; count++) {
        size_t end = start;
        size_t last = HL_MIN(start + HL_BATCH_ROWS, messages.count);
        size_t bytes = 0;
        for (; end < last && bytes < CHUNK_BYTES; end++)
            bytes += messages.values[end].size;
        chunk *next = &feed->chunks[count];
        *next =
            (chunk){feed->source,
                    start,
                    {.count = end - start, .messages = messages.values + start, .have_margins = messages.have_margins},
                    next->track ? next->track : hl_track_new(feed->pipeline),
                    end - start,
                    bytes};
        hl_parcel parcel = parcel_of(next);
        next->records.count = hl_track_fit(feed->pipeline, &parcel);
        start += next->records.count;
    }
    return count;
}

static size_t size_of_first(const chunk *self, size_t count)
{
    if (count == self->cut_count)
        return self->cut_bytes;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += self->records.messages[i].size;
    return bytes;
}

static hl_status deliver_chunk(void *context, size_t index, hl_error *err)
{
    hl_feed *feed = context;
    const chunk *next = &feed->chunks[index];
    if (feed->is_cut_short)
        return HL_OK;
    int64_t start_us = hl_pipeline_charge(feed->pipeline, HL_STAGE_DECODE, feed->charged_us);
    size_t consumed;
    hl_status status = hl_track_deliver(next->track, &consumed, err);
    feed->consumed += consumed;
    feed->pipeline->pending.bytes += size_of_first(next, consumed);
    feed->is_cut_short = consumed < next->records.count;
    feed->needs_wider_schema |= feed->is_cut_short && feed->pipeline->decoder;
    feed->charged_us = hl_pipeline_charge(feed->pipeline, HL_STAGE_ROUTE, start_us);
    return status;
}

/* Not on the coordinator, whose routing is the one step that threads cannot share. */
static void read_ahead(void *context)
{
    hl_source *source = ((const hl_feed *)context)->source;
    source->ops->read_ahead(source);
}

hl_status hl_feed_add(hl_feed *feed, hl_messages messages, size_t *consumed, hl_error *err)
{
    feed->consumed = 0;
    feed->is_cut_short = false;
    feed->charged_us = hl_monotonic_us();
    const hl_pipelined_tasks tasks = {prepare_chunk, deliver_chunk, feed->source->ops->read_ahead ? read_ahead : NULL};
    hl_status status = hl_pool_run_pipelined(feed->runtime->pool, cut_into_chunks(feed, messages), tasks, feed, err);
    *consumed = feed->consumed;
    return status;
}
