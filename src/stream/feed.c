#include "stream/feed.h"

#include <inttypes.h>

#include "base/log.h"
#include "decode/decode.h"

/* A chunk's messages and its columns fit in one core's cache together. */
#define CHUNK_BYTES (512 * HL_KIB)

/* One task's messages and what becomes of them. It keeps its memory from round to round. */
typedef struct chunk {
    const hl_source *source;
    size_t start, end;          /* Among the lent messages. */
    HL_VEC(hl_view) values;     /* Those that are not tombstones. */
    HL_VEC(uint32_t) positions; /* Of each value, among the lent messages. */
    HL_VEC(uint32_t) origins;   /* Of each row, among the values. */
    hl_decoder *decoder;
    hl_decode_result decoded;
    hl_batch rows;
    hl_row_keys *keys;
} chunk;

struct hl_feed {
    const hl_source *source;
    hl_writer *writer;
    const hl_runtime *runtime;
    hl_decoder *decoder; /* Only cloned; NULL until the schema is first settled. */
    bool needs_wider_schema;
    HL_VEC(chunk) chunks;
    hl_messages messages; /* Of the round in progress. */
};

hl_feed *hl_feed_new(const hl_source *source, hl_writer *writer, const hl_runtime *runtime)
{
    hl_feed *feed = hl_new(hl_feed);
    *feed = (hl_feed){.source = source, .writer = writer, .runtime = runtime};
    return feed;
}

static void drop_decoders(hl_feed *feed)
{
    for (size_t i = 0; i < feed->chunks.count; i++) {
        chunk *each = &feed->chunks.items[i];
        hl_vec_free(&each->values);
        hl_vec_free(&each->positions);
        hl_vec_free(&each->origins);
        hl_decoder_free(each->decoder);
        hl_column_free(&each->rows);
        hl_row_keys_free(each->keys);
    }
    hl_vec_free(&feed->chunks);
    hl_decoder_free(feed->decoder);
    feed->decoder = NULL;
}

void hl_feed_free(hl_feed *feed)
{
    if (!feed)
        return;
    drop_decoders(feed);
    free(feed);
}

bool hl_feed_has_schema(const hl_feed *feed)
{
    return feed->decoder && !feed->needs_wider_schema;
}

static void add_place(const hl_source *source, size_t message, hl_error *err)
{
    hl_origin origin = source->ops->origin(source, message);
    hl_error_add_context(err, "bad message in topic %s, partition %" PRId32 ", offset %" PRId64, origin.topic,
                         origin.partition, origin.offset);
}

static size_t count_leading_tombstones(hl_messages messages)
{
    size_t count = 0;
    while (count < messages.count && !messages.values[count].data)
        count++;
    return count;
}

static hl_status use_schema(hl_feed *feed, const hl_field *schema, hl_error *err)
{
    hl_status status = hl_writer_set_schema(feed->writer, schema, err);
    if (status != HL_OK)
        return status;
    drop_decoders(feed);
    feed->needs_wider_schema = false;
    return hl_decoder_new(hl_writer_options(feed->writer), hl_writer_schema(feed->writer), &feed->decoder, err);
}

static void log_schema(const char *how, const hl_field *schema)
{
    hl_buf text = {0};
    hl_schema_print(schema, &text);
    hl_log(HL_LOG_INFO, "%s schema: %s", how, hl_buf_text(&text));
    hl_buf_free(&text);
}

hl_status hl_feed_settle_schema(hl_feed *feed, hl_messages samples, hl_error *err)
{
    const hl_options *options = hl_writer_options(feed->writer);
    const hl_field *known = hl_writer_schema(feed->writer);
    bool is_widened = feed->needs_wider_schema;
    bool is_inferred = hl_input_needs_samples(options, known);
    size_t first = count_leading_tombstones(samples);
    if (is_inferred && first == samples.count)
        return HL_OK;

    HL_VEC(hl_view) values = {0};
    for (size_t i = first; i < samples.count; i++)
        if (samples.values[i].data)
            hl_vec_push(&values, samples.values[i]);
    hl_field schema = {0};
    hl_status status;
    if (is_widened) {
        schema = hl_field_copy(known);
        status = hl_input_schema_widen(options, values.items, values.count, &schema, err);
    } else {
        status = hl_input_schema(options, known, values.items, values.count, &schema, err);
        if (status == HL_BAD_INPUT && is_inferred)
            add_place(feed->source, first, err);
    }
    if (status == HL_OK)
        status = use_schema(feed, &schema, err);
    if (status == HL_OK && (is_widened || is_inferred))
        log_schema(is_widened ? "widened" : "inferred", &schema);
    hl_field_free(&schema);
    hl_vec_free(&values);
    return status;
}

static hl_status reject_value(void *context, size_t value, const char *reason, hl_error *err)
{
    const chunk *self = context;
    hl_error_set(err, HL_BAD_INPUT, "%s", reason);
    add_place(self->source, self->positions.items[value], err);
    return HL_BAD_INPUT;
}

static hl_status reject_row(void *context, size_t row, const char *reason, hl_error *err)
{
    const chunk *self = context;
    return reject_value(context, self->origins.items[row], reason, err);
}

static hl_status prepare_chunk(void *context, size_t index, hl_error *err)
{
    const hl_feed *feed = context;
    chunk *self = &feed->chunks.items[index];
    self->values.count = self->positions.count = 0;
    for (size_t i = self->start; i < self->end; i++) {
        if (feed->messages.values[i].data) {
            hl_vec_push(&self->values, feed->messages.values[i]);
            hl_vec_push(&self->positions, (uint32_t)i);
        }
    }
    hl_vec_reserve(&self->origins, self->values.count);
    hl_column_truncate(&self->rows, 0);
    hl_status status =
        hl_decode(self->decoder, self->values.items, self->values.count, &(hl_bad_message_handler){reject_value, self},
                  &self->rows, self->origins.items, &self->decoded, err);
    if (status != HL_OK || !self->rows.length)
        return status;
    return hl_writer_prepare(feed->writer, &self->rows, &(hl_reject_handler){reject_row, self}, self->keys, err);
}

/* Returns how many chunks the round has. */
static size_t cut_into_chunks(hl_feed *feed)
{
    size_t count = 0;
    for (size_t end = 0; end < feed->messages.count; count++) {
        if (count == feed->chunks.count)
            hl_vec_push(&feed->chunks, (chunk){.source = feed->source,
                                               .decoder = hl_decoder_clone(feed->decoder),
                                               .rows = hl_column_make(hl_writer_schema(feed->writer)),
                                               .keys = hl_row_keys_new()});
        chunk *next = &feed->chunks.items[count];
        next->start = end;
        size_t last = HL_MIN(end + HL_BATCH_ROWS, feed->messages.count);
        for (size_t bytes = 0; end < last && bytes < CHUNK_BYTES; end++)
            bytes += feed->messages.values[end].size;
        next->end = end;
    }
    return count;
}

hl_status hl_feed_add(hl_feed *feed, hl_messages messages, hl_feed_result *out, hl_error *err)
{
    *out = (hl_feed_result){0};
    if (!hl_feed_has_schema(feed)) {
        out->consumed = out->tombstones = count_leading_tombstones(messages);
        return HL_OK;
    }
    feed->messages = messages;
    size_t count = cut_into_chunks(feed);
    hl_status status = hl_pool_run(feed->runtime->pool, count, prepare_chunk, feed, err);
    for (size_t i = 0; status == HL_OK && i < count && !feed->needs_wider_schema; i++) {
        chunk *each = &feed->chunks.items[i];
        if (each->rows.length)
            status = hl_writer_add(feed->writer, &each->rows, each->keys, &(hl_reject_handler){reject_row, each}, err);
        feed->needs_wider_schema = each->decoded.consumed < each->values.count;
        out->consumed = feed->needs_wider_schema ? each->positions.items[each->decoded.consumed] : each->end;
        out->tombstones += out->consumed - each->start - each->decoded.consumed;
        out->nulled += each->decoded.nulled;
    }
    return status;
}
