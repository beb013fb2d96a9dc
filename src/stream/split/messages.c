/* Kafka's messages into rows, where they were fetched. Rows are smaller to shuffle than most messages. */

#include "stream/split/messages.h"

#include <inttypes.h>

#include "base/log.h"
#include "columns/batch_stream.h"
#include "decode/decode.h"
#include "stream/split/plan.h"

typedef struct decoding {
    hl_split_part part;
    hl_stream_reader reader;
    ptrdiff_t value; /* Columns of the messages; -1 for one that they lack. */
    ptrdiff_t topic;
    ptrdiff_t partition;
    ptrdiff_t offset;
    hl_decoder *decoder;
    hl_row_keys *keys;
    hl_batch given;
    HL_VEC(hl_view) values;
    hl_row_numbers places; /* The row of `given` for each value. */
    hl_row_numbers origins;
    size_t tombstones;
} decoding;

static void free_decoding(void *context)
{
    decoding *self = context;
    hl_vec_free(&self->origins);
    hl_vec_free(&self->places);
    hl_vec_free(&self->values);
    hl_column_free(&self->given);
    hl_row_keys_free(self->keys);
    hl_decoder_free(self->decoder);
    hl_stream_reader_free(&self->reader);
    hl_split_part_close(&self->part);
    free(self);
}

static ptrdiff_t find_column(const hl_field *schema, const char *name, hl_type type)
{
    ptrdiff_t index = hl_field_index(schema, name);
    return index >= 0 && schema->children[index].type == type ? index : -1;
}

static hl_status find_columns(decoding *self, hl_error *err)
{
    const hl_field *schema = &self->reader.schema;
    self->value = HL_MAX(find_column(schema, "value", HL_TYPE_BINARY), find_column(schema, "value", HL_TYPE_STRING));
    self->topic = find_column(schema, "topic", HL_TYPE_STRING);
    self->partition = find_column(schema, "partition", HL_TYPE_INT);
    self->offset = find_column(schema, "offset", HL_TYPE_LONG);
    return self->value >= 0 ? HL_OK
                            : hl_fail(err, HL_BAD_INPUT, "messages need a binary or string column called value");
}

/* NULL if it is not known. */
static const hl_column *column_at(const decoding *self, ptrdiff_t index, size_t row)
{
    return index < 0 || hl_column_is_null(&self->given.children[index], row) ? NULL : &self->given.children[index];
}

/* No value is passed over, so a decoded row has the number of its value. */
static hl_status refuse_value(void *context, size_t value, const char *reason, hl_error *err)
{
    const decoding *self = context;
    size_t row = self->places.items[value];
    const hl_column *topic = column_at(self, self->topic, row);
    const hl_column *partition = column_at(self, self->partition, row);
    const hl_column *offset = column_at(self, self->offset, row);
    if (!topic || !partition || !offset)
        return hl_fail(err, HL_BAD_INPUT, "bad message: %s", reason);
    hl_view name = hl_column_view(topic, row);
    return hl_fail(err, HL_BAD_INPUT, "bad message in topic %.*s, partition %" PRId32 ", offset %" PRId64 ": %s",
                   (int)name.size, name.data, hl_column_int32(partition, row), hl_column_int64(offset, row), reason);
}

/* Leaves `values` empty at the end. */
static hl_status read_values(decoding *self, hl_error *err)
{
    hl_status status;
    self->values.count = self->places.count = 0;
    do {
        status = hl_stream_reader_next(&self->reader, &self->given, err);
        for (uint32_t row = 0; status == HL_OK && row < self->given.length; row++) {
            const hl_column *value = column_at(self, self->value, row);
            self->tombstones += !value;
            if (value) {
                hl_vec_push(&self->values, hl_column_view(value, row));
                hl_vec_push(&self->places, row);
            }
        }
    } while (status == HL_OK && self->given.length && !self->values.count);
    return status;
}

static void add_notes(hl_batch *rows, const hl_decode_result *result)
{
    rows->children = hl_realloc(rows->children, rows->child_count + 1, sizeof *rows->children);
    hl_column *notes = &rows->children[rows->child_count++];
    *notes = hl_column_of(HL_TYPE_INT);
    for (size_t row = 0; row < rows->length; row++)
        hl_column_append_int32(notes, (result->deletes && result->deletes[row] ? HL_NOTE_DELETE : 0) +
                                          (row ? 0 : (int32_t)result->nulled * HL_NOTE_NULLED));
}

static hl_status next_rows(void *context, hl_batch *out, hl_error *err)
{
    decoding *self = context;
    hl_status status = read_values(self, err);
    size_t count = self->values.count;
    if (status == HL_OK && !count && self->tombstones)
        hl_log(HL_LOG_WARNING, "messages that had no value and were ignored: %zu", self->tombstones);
    if (status != HL_OK || !count)
        return status;
    hl_decode_result result;
    *out = hl_column_make(hl_writer_schema(self->part.writer));
    hl_vec_reserve(&self->origins, count);
    status = hl_decode(self->decoder, self->values.items, count, &(hl_bad_message_handler){refuse_value, self}, out,
                       self->origins.items, &result, err);
    if (status == HL_OK && result.consumed < count)
        status = refuse_value(self, result.consumed,
                              "it needs a wider schema, which executors cannot agree on; widen --schema", err);
    /* The part will work the keys out again, but only here can a bad one be traced to its message. */
    if (status == HL_OK)
        status = hl_writer_prepare_changes(self->part.writer, out, result.deletes,
                                           &(hl_reject_handler){refuse_value, self}, self->keys, err);
    if (status == HL_OK)
        add_notes(out, &result);
    return status;
}

hl_status hl_split_decode(const char *plan, struct ArrowArrayStream *messages, struct ArrowArrayStream *out,
                          hl_error *err)
{
    decoding *self = hl_new(decoding);
    self->keys = hl_row_keys_new();
    *out = (struct ArrowArrayStream){0};
    hl_status status = hl_stream_reader_open(messages, &self->reader, err);
    if (status == HL_OK)
        status = hl_split_part_open(plan, &self->part, err);
    if (status == HL_OK && (!self->part.plan.has_messages || self->part.plan.input == HL_SPLIT_NO_ROWS))
        status = hl_fail(err, HL_BAD_INPUT, "this plan decodes no messages");
    if (status == HL_OK)
        status = find_columns(self, err);
    if (status == HL_OK)
        status = hl_decoder_new(self->part.writer->options, hl_writer_schema(self->part.writer), &self->decoder, err);
    if (status != HL_OK) {
        free_decoding(self);
        return status;
    }
    hl_field schema = hl_field_copy(hl_writer_schema(self->part.writer));
    hl_field_add(&schema, hl_field_make(HL_NOTES_COLUMN, HL_TYPE_INT));
    hl_stream_export(&schema, (hl_batch_source){self, next_rows, free_decoding}, out);
    hl_field_free(&schema);
    return HL_OK;
}
