#include "stream/kafka/direct/wire.h"

#include <stdarg.h>
#include <stdio.h>

/* For a request to leave, or a reply that has begun to end. Nothing else is done meanwhile. */
#define TRANSFER_TIMEOUT_MS 3000
#define MAX_REPLY_BYTES (100 * HL_MIB)

void hl_wire_fail(hl_wire *wire, const char *format, ...)
{
    if (wire->status != HL_OK)
        return;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    wire->status = hl_fail(wire->err, HL_IO, "%s", text);
}

static void put_int16(hl_buf *request, size_t value)
{
    hl_buf_append_byte(request, (int)(value >> 8 & 0xff));
    hl_buf_append_byte(request, (int)(value & 0xff));
}

void hl_wire_begin_request(hl_wire *wire, int16_t api, int16_t version, bool is_flexible, const char *client_id,
                           hl_buf *request)
{
    request->size = 0;
    hl_buf_append_be32(request, 0); /* For the size. */
    put_int16(request, (size_t)api);
    put_int16(request, (size_t)version);
    wire->correlation = wire->correlation % INT32_MAX + 1;
    hl_buf_append_be32(request, (uint32_t)wire->correlation);
    size_t id_size = strnlen(client_id, INT16_MAX);
    put_int16(request, id_size);
    hl_buf_append(request, client_id, id_size);
    if (is_flexible)
        hl_wire_put_varint(request, 0);
}

void hl_wire_put_varint(hl_buf *request, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        hl_buf_append_byte(request, (int)(value & 0x7f) | 0x80);
    hl_buf_append_byte(request, (int)value);
}

void hl_wire_send(hl_wire *wire, hl_buf *request)
{
    if (wire->status != HL_OK)
        return;
    uint32_t size = __builtin_bswap32((uint32_t)(request->size - sizeof size));
    memcpy(request->data, &size, sizeof size);
    hl_tcp_allow(wire->tcp, TRANSFER_TIMEOUT_MS);
    wire->status = hl_tcp_send(wire->tcp, hl_buf_view(request), wire->err);
}

void hl_wire_read(hl_wire *wire, void *out, size_t size)
{
    if (size > wire->left)
        hl_wire_fail(wire, "its reply is cut short");
    if (wire->status != HL_OK)
        return;
    wire->left -= size;
    wire->status = hl_tcp_read(wire->tcp, out, size, wire->err);
}

int64_t hl_wire_integer(hl_wire *wire, size_t size)
{
    uint64_t bytes = 0;
    hl_wire_read(wire, &bytes, size);
    return wire->status == HL_OK ? (int64_t)__builtin_bswap64(bytes) >> (64 - 8 * size) : 0;
}

static size_t read_varint(hl_wire *wire)
{
    size_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        int64_t byte = hl_wire_integer(wire, 1);
        value |= (size_t)(byte & 0x7f) << shift;
        if (byte >= 0)
            return value;
    }
    hl_wire_fail(wire, "its reply has an endless number");
    return 0;
}

size_t hl_wire_length(hl_wire *wire)
{
    size_t stored = read_varint(wire);
    if (stored > wire->left + 1)
        hl_wire_fail(wire, "its reply is cut short");
    return stored && wire->status == HL_OK ? stored - 1 : 0;
}

bool hl_wire_skip_tags(hl_wire *wire)
{
    bool has_first = false;
    for (size_t count = read_varint(wire); count && wire->status == HL_OK; count--) {
        has_first |= read_varint(wire) == 0;
        hl_wire_read(wire, NULL, read_varint(wire));
    }
    return has_first;
}

void hl_wire_begin_reply(hl_wire *wire, bool is_flexible)
{
    hl_tcp_allow(wire->tcp, TRANSFER_TIMEOUT_MS);
    wire->left = sizeof(uint32_t);
    wire->left = (uint32_t)hl_wire_integer(wire, sizeof(uint32_t));
    if (wire->left > MAX_REPLY_BYTES)
        hl_wire_fail(wire, "its reply has %zu bytes", wire->left);
    if (hl_wire_integer(wire, sizeof wire->correlation) != wire->correlation)
        hl_wire_fail(wire, "it answers another request");
    if (is_flexible)
        hl_wire_skip_tags(wire);
}

void hl_wire_end_reply(hl_wire *wire)
{
    if (wire->left)
        hl_wire_fail(wire, "its reply has %zu bytes too many", wire->left);
}
