/* Trees to bytes and back. */

#include <inttypes.h>

#include "services/hive/thrift.h"

#define VERSION_1 UINT32_C(0x80010000)

/* 0 unless it is a scalar. */
static size_t width_of(unsigned type)
{
    static const uint8_t widths[] = {[HL_THRIFT_BOOL] = 1, [HL_THRIFT_BYTE] = 1, [HL_THRIFT_DOUBLE] = 8,
                                     [HL_THRIFT_I16] = 2,  [HL_THRIFT_I32] = 4,  [HL_THRIFT_I64] = 8};
    return type < HL_COUNT(widths) ? widths[type] : 0;
}

static void write_number(uint64_t number, size_t width, hl_buf *out)
{
    while (width--)
        hl_buf_append_byte(out, (int)(number >> (8 * width) & 0xff));
}

static void write_string(hl_view text, hl_buf *out)
{
    hl_buf_append_be32(out, (uint32_t)text.size);
    hl_buf_append_view(out, text);
}

static void write_value(const hl_thrift *value, hl_buf *out)
{
    bool is_struct = value->type == HL_THRIFT_STRUCT;
    bool is_map = value->type == HL_THRIFT_MAP;
    if (width_of(value->type)) {
        write_number(value->number, width_of(value->type), out);
    } else if (value->type == HL_THRIFT_STRING) {
        write_string(hl_view_at(value->text, value->number), out);
    } else if (!is_struct) {
        write_number(value->key_type, is_map, out);
        hl_buf_append_byte(out, value->item_type);
        hl_buf_append_be32(out, (uint32_t)(value->items.count >> is_map));
    }
    for (size_t i = 0; i < value->items.count; i++) {
        const hl_thrift *item = &value->items.items[i];
        if (is_struct) {
            hl_buf_append_byte(out, item->type);
            write_number((uint16_t)item->id, 2, out);
        }
        write_value(item, out);
    }
    if (is_struct)
        hl_buf_append_byte(out, HL_THRIFT_STOP);
}

void hl_thrift_write(hl_thrift_message_kind kind, const char *method, const hl_thrift *body, hl_buf *out)
{
    hl_buf_append_be32(out, VERSION_1 | kind);
    write_string(hl_view_of(method), out);
    hl_buf_append_be32(out, 0); /* Calls never overlap, so they need no numbers. */
    write_value(body, out);
}

/* As with hl_cursor, a failure sticks and gives zeroes. */
typedef struct reader {
    hl_thrift_source source;
    uint64_t bytes_left;
    uint64_t values_left;
    hl_status status;
    hl_error *err;
} reader;

static bool has_room(reader *self, uint64_t bytes, uint64_t values)
{
    if (self->status == HL_OK && (bytes > self->bytes_left || values > self->values_left))
        self->status = hl_fail(self->err, HL_CORRUPT, "the reply is past the limit of %d MiB or %d values",
                               HL_THRIFT_MAX_BYTES >> 20, HL_THRIFT_MAX_VALUES);
    return self->status == HL_OK;
}

/* Every byte of a reply comes through here. */
static void take(reader *self, void *out, size_t size)
{
    if (!has_room(self, size, 0))
        return;
    self->bytes_left -= size;
    self->status = self->source.read(self->source.context, out, size, self->err);
}

static uint64_t read_number(reader *self, size_t width)
{
    uint8_t bytes[8] = {0};
    take(self, bytes, width);
    uint64_t number = 0;
    for (size_t i = 0; self->status == HL_OK && i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

static void read_string(reader *self, hl_thrift *out)
{
    uint64_t size = read_number(self, 4);
    size = has_room(self, size, 0) ? size : 0;
    /* Memory follows the bytes that arrive, not the length that was announced. */
    hl_buf text = {0};
    while (self->status == HL_OK && text.size < size) {
        size_t piece = HL_MIN(size - text.size, 64 * HL_KIB);
        take(self, hl_buf_extend(&text, piece), piece);
    }
    out->number = text.size;
    out->text = hl_realloc(hl_buf_take_text(&text), out->number + 1, 1);
}

static void read_value(reader *self, int depth, hl_thrift *out);

static void read_item(reader *self, int depth, hl_thrift item, hl_thrift *parent)
{
    if (!has_room(self, 0, 1))
        return;
    self->values_left--;
    read_value(self, depth + 1, &item);
    hl_vec_push(&parent->items, item);
}

static void read_struct(reader *self, int depth, hl_thrift *out)
{
    for (uint8_t type; (type = (uint8_t)read_number(self, 1)) != HL_THRIFT_STOP;)
        read_item(self, depth, (hl_thrift){.type = type, .id = (int16_t)read_number(self, 2)}, out);
}

static void read_container(reader *self, int depth, hl_thrift *out)
{
    bool is_map = out->type == HL_THRIFT_MAP;
    out->key_type = (uint8_t)read_number(self, is_map);
    out->item_type = (uint8_t)read_number(self, 1);
    uint64_t count = read_number(self, 4) << is_map;
    for (uint64_t i = 0; i < count && has_room(self, 0, count - i); i++)
        read_item(self, depth, (hl_thrift){.type = is_map && i % 2 == 0 ? out->key_type : out->item_type}, out);
}

static void read_value(reader *self, int depth, hl_thrift *out)
{
    if (depth > HL_THRIFT_MAX_DEPTH)
        self->status = hl_fail(self->err, HL_CORRUPT, "the reply is nested more than %d deep", HL_THRIFT_MAX_DEPTH);
    else if (width_of(out->type))
        out->number = read_number(self, width_of(out->type));
    else if (out->type == HL_THRIFT_STRING)
        read_string(self, out);
    else if (out->type == HL_THRIFT_STRUCT)
        read_struct(self, depth, out);
    else if (out->type >= HL_THRIFT_MAP && out->type <= HL_THRIFT_LIST)
        read_container(self, depth, out);
    else
        self->status = hl_fail(self->err, HL_CORRUPT, "the reply holds a value of the unknown type %d", out->type);
}

hl_status hl_thrift_read_reply(hl_thrift_source source, const char *method, hl_thrift *out, bool *is_exception,
                               hl_error *err)
{
    reader self = {source, HL_THRIFT_MAX_BYTES, HL_THRIFT_MAX_VALUES, HL_OK, err};
    *out = hl_thrift_struct();
    uint64_t header = read_number(&self, 4);
    *is_exception = header == (VERSION_1 | HL_THRIFT_EXCEPTION);
    if (self.status == HL_OK && !*is_exception && header != (VERSION_1 | HL_THRIFT_REPLY))
        return hl_fail(err, HL_CORRUPT, "the reply begins with %08" PRIx64 ", which is not Thrift's binary protocol",
                       header);
    hl_thrift name = {0};
    read_string(&self, &name);
    if (self.status == HL_OK && !hl_view_equal(hl_view_at(name.text, name.number), hl_view_of(method)))
        self.status = hl_fail(err, HL_CORRUPT, "the reply belongs to another call");
    hl_thrift_free(&name);
    read_number(&self, 4);
    read_struct(&self, 0, out);
    return self.status;
}
