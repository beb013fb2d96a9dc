/* Reading delete blocks. */

#include "format/avro_wire.h"
#include "format/kryo.h"
#include "format/log_layout.h"

static hl_scalar integer_of(hl_type type, hl_int128 integer)
{
    return (hl_scalar){.type = type, .integer = integer};
}

static hl_scalar read_wrapped(hl_cursor *in, hl_wrapper wrapper)
{
    switch (wrapper) {
    case HL_WRAPPER_BOOLEAN:
        return integer_of(HL_TYPE_BOOLEAN, hl_avro_read_boolean(in));
    case HL_WRAPPER_INT:
        return integer_of(HL_TYPE_INT, hl_avro_read_int(in));
    case HL_WRAPPER_LONG:
    case HL_WRAPPER_TIME:
        return integer_of(HL_TYPE_LONG, hl_avro_read_long(in));
    case HL_WRAPPER_FLOAT:
        return (hl_scalar){.type = HL_TYPE_FLOAT, .real = hl_avro_read_float(in)};
    case HL_WRAPPER_DOUBLE:
        return (hl_scalar){.type = HL_TYPE_DOUBLE, .real = hl_avro_read_double(in)};
    case HL_WRAPPER_BYTES:
        return (hl_scalar){.type = HL_TYPE_BINARY, .bytes = hl_avro_read_bytes(in)};
    case HL_WRAPPER_STRING:
        return (hl_scalar){.type = HL_TYPE_STRING, .bytes = hl_avro_read_bytes(in)};
    case HL_WRAPPER_DATE:
    case HL_WRAPPER_ARRAY:
        return integer_of(HL_TYPE_DATE, hl_avro_read_int(in));
    case HL_WRAPPER_DECIMAL:
        return (hl_scalar){.type = HL_TYPE_DECIMAL,
                           .scale = HL_WRAPPER_DECIMAL_SCALE,
                           .integer = hl_avro_read_unscaled(in, (uint64_t)hl_cursor_zigzag(in))};
    case HL_WRAPPER_TIMESTAMP:
        return integer_of(HL_TYPE_TIMESTAMP, hl_avro_read_long(in));
    default:
        return (hl_scalar){.is_null = true};
    }
}

static hl_wrapper read_wrapper(hl_cursor *in)
{
    return (hl_wrapper)hl_avro_read_index(in, HL_WRAPPER_COUNT);
}

static bool read_is_present(hl_cursor *in)
{
    return hl_avro_read_index(in, 2) == 1;
}

static void read_ordering(hl_cursor *in, hl_deletes *out)
{
    hl_wrapper wrapper = read_wrapper(in);
    if (wrapper != HL_WRAPPER_ARRAY) {
        hl_vec_push(&out->values, read_wrapped(in, wrapper));
        return;
    }
    if (!read_is_present(in))
        return;
    for (uint64_t count; (count = hl_avro_read_item_count(in));)
        for (; count && !in->failed; count--)
            hl_vec_push(&out->values, read_wrapped(in, read_wrapper(in)));
}

static hl_status read_avro_entries(hl_view payload, hl_deletes *out, hl_error *err)
{
    hl_cursor in = hl_cursor_over(payload);
    for (uint64_t count; (count = hl_avro_read_item_count(&in));) {
        for (; count && !in.failed; count--) {
            if (!read_is_present(&in))
                hl_cursor_fail(&in);
            hl_view key = hl_avro_read_bytes(&in);
            if (read_is_present(&in))
                (void)hl_avro_read_bytes(&in); /* The partition, which the file's place already tells. */
            size_t first_value = out->values.count;
            read_ordering(&in, out);
            if (!in.failed)
                hl_deletes_add(out, key, first_value);
        }
    }
    if (in.failed || in.left)
        return hl_fail(err, HL_CORRUPT, "its deletes are damaged after the first %zu", out->entries.count);
    return HL_OK;
}

static hl_status read_entries(hl_deletes *out, hl_error *err)
{
    hl_cursor in = hl_cursor_over(hl_buf_view(&out->bytes));
    uint32_t version = hl_cursor_be32(&in);
    hl_view payload = hl_cursor_bytes(&in, hl_cursor_be32(&in));
    if (in.failed)
        return hl_fail(err, HL_CORRUPT, "its deletes run past its end");
    if (version == HL_CONTENT_AVRO)
        return read_avro_entries(payload, out, err);
    if (version == HL_CONTENT_KRYO_KEYS || version == HL_CONTENT_KRYO_DELETES)
        return hl_kryo_read_deletes(payload, out, err);
    return hl_fail(err, HL_UNSUPPORTED, "its content version, %" PRIu32 ", is unknown", version);
}

hl_status hl_log_read_deletes(hl_input *file, const hl_log_block *block, hl_deletes *out, hl_error *err)
{
    HL_ASSERT(block->type == HL_BLOCK_DELETE);
    hl_status status = hl_input_append(file, block->content_offset, block->content_size, &out->bytes, err);
    if (status == HL_OK)
        status = read_entries(out, err);
    if (status != HL_OK)
        hl_deletes_free(out);
    return hl_log_locate_error(status, file, block->offset, err);
}

void hl_deletes_free(hl_deletes *deletes)
{
    hl_vec_free(&deletes->entries);
    hl_vec_free(&deletes->values);
    hl_buf_free(&deletes->bytes);
}
