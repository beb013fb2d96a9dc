#ifndef HL_BASE_CURSOR_H
#define HL_BASE_CURSOR_H

/* The one bounds-checked reader for bytes from outside. Reading past the end sets `failed`, which sticks, and gives
 * zeroes, so a parser may read several values and check once. Loops must check it on every turn. */

#include "base/buf.h"

typedef struct hl_cursor {
    const char *at;
    size_t left;
    bool failed;
} hl_cursor;

static inline hl_cursor hl_cursor_over(hl_view bytes)
{
    hl_cursor cursor = {bytes.data ? bytes.data : "", bytes.size, false};
    return cursor;
}

static inline void hl_cursor_fail(hl_cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

/* An empty view on failure. */
static inline hl_view hl_cursor_bytes(hl_cursor *cursor, uint64_t size)
{
    if (__builtin_expect(size > cursor->left, 0)) {
        hl_cursor_fail(cursor);
        size = 0;
    }
    hl_view bytes = hl_view_at(cursor->at, size);
    cursor->at += size;
    cursor->left -= size;
    return bytes;
}

static inline void hl_cursor_copy(hl_cursor *cursor, void *out, size_t size)
{
    hl_view bytes = hl_cursor_bytes(cursor, size);
    if (bytes.size == size)
        memcpy(out, bytes.data, size);
    else
        memset(out, 0, size);
}

static inline uint8_t hl_cursor_byte(hl_cursor *cursor)
{
    uint8_t value;
    hl_cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint32_t hl_cursor_be32(hl_cursor *cursor)
{
    uint32_t value;
    hl_cursor_copy(cursor, &value, sizeof value);
    return __builtin_bswap32(value);
}

static inline uint64_t hl_cursor_be64(hl_cursor *cursor)
{
    uint64_t value;
    hl_cursor_copy(cursor, &value, sizeof value);
    return __builtin_bswap64(value);
}

/* Seven bits a byte, lowest first: Avro, Kryo, Protobuf and Thrift all use it. */
static inline uint64_t hl_cursor_varint(hl_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = hl_cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    hl_cursor_fail(cursor);
    return 0;
}

static inline int64_t hl_cursor_zigzag(hl_cursor *cursor)
{
    uint64_t value = hl_cursor_varint(cursor);
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
