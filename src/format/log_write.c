/* Writing log blocks. */

#include "format/avro.h"
#include "format/avro_wire.h"
#include "format/kryo.h"
#include "format/log_layout.h"

enum {
    NOT_NULL = 1 /* The branch of an optional value. */
};

/* Where the two lengths go that are known only once the content is. */
typedef struct open_block {
    size_t length_at;
    size_t content_length_at;
} open_block;

static open_block begin_block(hl_block_type type, const char *const headers[HL_HEADER_COUNT], hl_buf *out)
{
    open_block block;
    hl_buf_append_text(out, HL_LOG_MAGIC);
    block.length_at = out->size;
    hl_buf_append_be64(out, 0);
    hl_buf_append_be32(out, HL_LOG_FORMAT_VERSION);
    hl_buf_append_be32(out, type);
    uint32_t count = 0;
    for (uint32_t key = 0; key < HL_HEADER_COUNT; key++)
        count += headers[key] != NULL;
    hl_buf_append_be32(out, count);
    for (uint32_t key = 0; key < HL_HEADER_COUNT; key++) {
        if (!headers[key])
            continue;
        hl_buf_append_be32(out, key);
        hl_buf_append_be32(out, (uint32_t)strlen(headers[key]));
        hl_buf_append_text(out, headers[key]);
    }
    block.content_length_at = out->size;
    hl_buf_append_be64(out, 0);
    return block;
}

/* Fills the `width` bytes at `at` with the number of bytes that follow them. */
static void set_length(hl_buf *out, size_t at, size_t width)
{
    size_t length = out->size - at - width;
    HL_ASSERT(length <= INT32_MAX); /* Java reads every length as an int. */
    hl_avro_put_unscaled(out->data + at, (hl_int128)length, width);
}

static void end_block(open_block block, hl_buf *out)
{
    set_length(out, block.content_length_at, sizeof(uint64_t));
    hl_buf_append_be32(out, 0); /* The footer has no entries. */
    hl_buf_append_be64(out, HL_LOG_MAGIC_SIZE + out->size - block.length_at);
    set_length(out, block.length_at, sizeof(uint64_t));
}

void hl_log_append_rows(const char *instant, const char *schema_json, const hl_field *schema, const hl_batch *rows,
                        hl_buf *out)
{
    const char *headers[HL_HEADER_COUNT] = {[HL_HEADER_INSTANT] = instant, [HL_HEADER_SCHEMA] = schema_json};
    open_block block = begin_block(HL_BLOCK_AVRO, headers, out);
    hl_buf_append_be32(out, HL_CONTENT_AVRO);
    hl_buf_append_be32(out, (uint32_t)rows->length);
    hl_avro_encode(schema, rows, out);
    end_block(block, out);
}

void hl_log_append_records(const char *schema_json, hl_view records, size_t count, hl_buf *out)
{
    const char *headers[HL_HEADER_COUNT] = {[HL_HEADER_SCHEMA] = schema_json};
    open_block block = begin_block(HL_BLOCK_AVRO, headers, out);
    hl_buf_append_be32(out, HL_CONTENT_AVRO);
    hl_buf_append_be32(out, (uint32_t)count);
    hl_buf_append_view(out, records);
    end_block(block, out);
}

void hl_log_append_hfile(const char *instant, const char *schema_json, hl_view hfile, hl_buf *out)
{
    const char *headers[HL_HEADER_COUNT] = {[HL_HEADER_INSTANT] = instant, [HL_HEADER_SCHEMA] = schema_json};
    open_block block = begin_block(HL_BLOCK_HFILE, headers, out);
    hl_buf_append_view(out, hfile);
    end_block(block, out);
}

/* What Java writes for a value of this type, or HL_WRAPPER_NULL. No release can write a date, and Hudi 1.0 throws on
 * the decimals that it wrote. */
static hl_wrapper wrapper_for(hl_type type)
{
    switch (type) {
    case HL_TYPE_INT:
        return HL_WRAPPER_INT;
    case HL_TYPE_LONG:
    case HL_TYPE_TIMESTAMP: /* Java compares the microseconds, and leaves the timestamp's own branch unused. */
        return HL_WRAPPER_LONG;
    case HL_TYPE_FLOAT:
        return HL_WRAPPER_FLOAT;
    case HL_TYPE_DOUBLE:
        return HL_WRAPPER_DOUBLE;
    case HL_TYPE_STRING:
        return HL_WRAPPER_STRING;
    default:
        return HL_WRAPPER_NULL;
    }
}

bool hl_log_deletes_can_order(const hl_field *ordering_schema)
{
    const size_t count = ordering_schema->child_count;
    /* Hudi 1.0 lets a stale string beat a logged row. It cannot open a table that has several ordering fields. */
    if (count == 0 || (count == 1 && ordering_schema->children[0].type == HL_TYPE_STRING))
        return false;
    for (size_t i = 0; i < count; i++)
        if (wrapper_for(ordering_schema->children[i].type) == HL_WRAPPER_NULL)
            return false;
    return true;
}

static void append_wrapped(const hl_column *column, size_t row, hl_buf *out)
{
    size_t width = hl_type_width(column->type);
    hl_avro_append_long(out, wrapper_for(column->type));
    if (column->type == HL_TYPE_STRING)
        hl_avro_append_bytes(out, hl_column_view(column, row));
    else if (column->type == HL_TYPE_FLOAT || column->type == HL_TYPE_DOUBLE)
        hl_buf_append(out, column->values.data + row * width, width);
    else
        hl_avro_append_long(out, width == 4 ? hl_column_int32(column, row) : hl_column_int64(column, row));
}

static bool has_value(const hl_batch *ordering, size_t row)
{
    for (size_t i = 0; ordering && i < ordering->child_count; i++)
        if (hl_column_is_null(&ordering->children[i], row))
            return false;
    return ordering != NULL;
}

static void append_ordering(const hl_batch *ordering, size_t row, hl_buf *out)
{
    if (!has_value(ordering, row)) {
        /* Never the null branch, which Hudi 0.x dereferences. */
        hl_avro_append_long(out, HL_WRAPPER_INT);
        hl_avro_append_long(out, 0);
    } else if (ordering->child_count == 1) {
        append_wrapped(&ordering->children[0], row, out);
    } else {
        hl_avro_append_long(out, HL_WRAPPER_ARRAY);
        hl_avro_append_long(out, NOT_NULL);
        hl_avro_append_long(out, (int64_t)ordering->child_count);
        for (size_t i = 0; i < ordering->child_count; i++)
            append_wrapped(&ordering->children[i], row, out);
        hl_avro_append_long(out, 0);
    }
}

static void append_avro_deletes(const hl_delete_batch *deletes, hl_buf *out)
{
    const hl_view partition = hl_view_of(deletes->partition);
    if (deletes->keys->length)
        hl_avro_append_long(out, (int64_t)deletes->keys->length);
    for (size_t row = 0; row < deletes->keys->length; row++) {
        hl_avro_append_long(out, NOT_NULL);
        hl_avro_append_bytes(out, hl_column_view(deletes->keys, row));
        hl_avro_append_long(out, NOT_NULL);
        hl_avro_append_bytes(out, partition);
        append_ordering(deletes->ordering, row, out);
    }
    hl_avro_append_long(out, 0);
}

void hl_log_append_deletes(const char *instant, const char *schema_json, const hl_delete_batch *deletes, hl_buf *out)
{
    HL_ASSERT(!deletes->ordering || (!deletes->as_kryo && hl_log_deletes_can_order(deletes->ordering_schema)));
    const char *headers[HL_HEADER_COUNT] = {[HL_HEADER_INSTANT] = instant, [HL_HEADER_SCHEMA] = schema_json};
    open_block block = begin_block(HL_BLOCK_DELETE, headers, out);
    hl_buf_append_be32(out, deletes->as_kryo ? HL_CONTENT_KRYO_DELETES : HL_CONTENT_AVRO);
    size_t payload_length_at = out->size;
    hl_buf_append_be32(out, 0);
    if (deletes->as_kryo)
        hl_kryo_append_deletes(deletes->partition, deletes->keys, out);
    else
        append_avro_deletes(deletes, out);
    set_length(out, payload_length_at, sizeof(uint32_t));
    end_block(block, out);
}

void hl_log_append_rollback(const char *instant, const char *target_instant, hl_buf *out)
{
    const char *headers[HL_HEADER_COUNT] = {
        [HL_HEADER_INSTANT] = instant,
        [HL_HEADER_TARGET_INSTANT] = target_instant,
        [HL_HEADER_COMMAND_TYPE] = "0",
    };
    end_block(begin_block(HL_BLOCK_COMMAND, headers, out), out);
}
