#ifndef HL_FORMAT_AVRO_WIRE_H
#define HL_FORMAT_AVRO_WIRE_H

/* Avro's primitives as bytes. A value that cannot be right fails the cursor. */

#include "base/cursor.h"
#include "columns/column.h"

enum {
    HL_AVRO_MAX_LONG_SIZE = 10,
    /* The input's size bounds the count of any other item; these need a bound of their own, in each call. */
    HL_AVRO_MAX_EMPTY_ITEMS = 1 << 20,
};

static inline int64_t hl_avro_read_long(hl_cursor *in)
{
    uint64_t word = UINT64_MAX;
    if (in->left >= sizeof word)
        memcpy(&word, in->at, sizeof word);
    uint64_t last_bytes = ~word & 0x8080808080808080;
    if (!last_bytes)
        return hl_cursor_zigzag(in);
    /* Up to eight bytes without a branch on their number: keep those of this value, and close the gaps. */
    size_t size = (size_t)__builtin_ctzll(last_bytes) / 8 + 1;
    in->at += size;
    in->left -= size;
    word &= last_bytes ^ (last_bytes - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    return (int64_t)((word >> 1) ^ (0 - (word & 1)));
}

static inline int32_t hl_avro_read_int(hl_cursor *in)
{
    int64_t value = hl_avro_read_long(in);
    if (value != (int32_t)value)
        hl_cursor_fail(in);
    return (int32_t)value;
}

static inline bool hl_avro_read_boolean(hl_cursor *in)
{
    uint8_t byte = hl_cursor_byte(in);
    if (byte > 1)
        hl_cursor_fail(in);
    return byte;
}

static inline float hl_avro_read_float(hl_cursor *in)
{
    float value;
    hl_cursor_copy(in, &value, sizeof value);
    return value;
}

static inline double hl_avro_read_double(hl_cursor *in)
{
    double value;
    hl_cursor_copy(in, &value, sizeof value);
    return value;
}

static inline hl_view hl_avro_read_bytes(hl_cursor *in)
{
    /* One byte, neither continued nor negative. */
    if (__builtin_expect(in->left && !(*in->at & 0x81), 1))
        return hl_cursor_bytes(in, hl_cursor_byte(in) >> 1);
    return hl_cursor_bytes(in, (uint64_t)hl_cursor_zigzag(in));
}

/* A union's branch or an enum's symbol, of `count`; 0 on failure. */
static inline size_t hl_avro_read_index(hl_cursor *in, size_t count)
{
    uint64_t index = (uint64_t)hl_cursor_zigzag(in);
    if (index < count)
        return index;
    hl_cursor_fail(in);
    return 0;
}

/* The items in the next block of an array or map; 0 at its end, or on failure. Loops must check the cursor. */
static inline uint64_t hl_avro_read_item_count(hl_cursor *in)
{
    int64_t count = hl_cursor_zigzag(in);
    if (count < 0)
        (void)hl_cursor_zigzag(in); /* The block's size in bytes. */
    if (in->failed)
        return 0;
    return count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
}

/* Takes `count` items of `field_count` fields each, which take no bytes, from what is still `allowed`. */
static inline void hl_avro_admit_empty_items(hl_cursor *in, uint64_t count, size_t field_count, size_t *allowed)
{
    if (count > *allowed / (field_count + 1))
        hl_cursor_fail(in);
    else
        *allowed -= count * (field_count + 1);
}

/* A big-endian two's complement number of `size` bytes. */
static inline hl_int128 hl_avro_read_unscaled(hl_cursor *in, uint64_t size)
{
    hl_view bytes = hl_cursor_bytes(in, size);
    hl_int128 value = bytes.size && (bytes.data[0] & 0x80) ? -1 : 0;
    for (size_t i = 0; i < bytes.size; i++) {
        hl_int128 top_bits = value >> 119; /* The byte that is about to go, and the new sign. */
        if (top_bits != 0 && top_bits != -1) {
            hl_cursor_fail(in);
            return 0;
        }
        value = value * 256 + (uint8_t)bytes.data[i];
    }
    return value;
}

/* The fewest bytes that hold any such decimal, which is the size of the fixed that Spark stores it in. */
static inline size_t hl_avro_decimal_size(int precision)
{
    /* A digit takes log2(10) bits, and the sign one more. */
    size_t bits = (size_t)precision * 33220 / 10000 + 2;
    return (bits + 7) / 8;
}

/* The `put` functions write where room is already reserved, and return the end. */

static inline char *hl_avro_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

static inline char *hl_avro_put_long(char *at, int64_t value)
{
    return hl_avro_put_varint(at, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static inline char *hl_avro_put_unscaled(char *at, hl_int128 value, size_t size)
{
    for (size_t i = size; i-- > 0; value >>= 8)
        at[i] = (char)value;
    return at + size;
}

static inline void hl_avro_append_varint(hl_buf *out, uint64_t value)
{
    char *end = hl_avro_put_varint(hl_buf_reserve(out, HL_AVRO_MAX_LONG_SIZE), value);
    out->size = (size_t)(end - out->data);
}

static inline void hl_avro_append_long(hl_buf *out, int64_t value)
{
    char *end = hl_avro_put_long(hl_buf_reserve(out, HL_AVRO_MAX_LONG_SIZE), value);
    out->size = (size_t)(end - out->data);
}

static inline void hl_avro_append_bytes(hl_buf *out, hl_view bytes)
{
    hl_avro_append_long(out, (int64_t)bytes.size);
    hl_buf_append_view(out, bytes);
}

#endif
