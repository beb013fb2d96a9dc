#include "format/parquet/plain.h"

#include <math.h>

#include "base/hot.h"

size_t hl_plain_width(const hl_field *field)
{
    if (field->type == HL_TYPE_BOOLEAN)
        return 1;
    if (field->type != HL_TYPE_DECIMAL)
        return hl_type_width(field->type);
    /* The fewest bytes that hold every number of this precision, and its sign. */
    return (size_t)ceil((field->precision * log2(10) + 1) / 8);
}

size_t hl_plain_size(const hl_values *values)
{
    if (values->width)
        return values->count * values->width;
    return values->count * sizeof(uint32_t) + (size_t)(values->offsets[values->count] - values->offsets[0]);
}

HL_HOT void hl_plain_append(const hl_values *values, hl_buf *out)
{
    enum {
        SHORT = 48,
        READ_AHEAD = 1024,
    };
    size_t size = hl_plain_size(values);
    if (values->width) {
        hl_buf_append(out, values->data, size);
        return;
    }
    const hl_values source = *values; /* A copy, so that the stores below cannot be taken to change it. */
    const char *end = source.data + source.offsets[source.count];
    char *at = hl_buf_reserve(out, size + SHORT);
    for (size_t i = 0; i < source.count; i++) {
        hl_view value = hl_values_at(&source, i);
        uint32_t length = (uint32_t)value.size;
        hl_prefetch_past(value.data, READ_AHEAD);
        memcpy(at, &length, sizeof length);
        at += sizeof length;
        /* A copy of constant size is a few moves; what it writes too much, the next value overwrites. */
        if (length <= SHORT && end - value.data >= SHORT)
            memcpy(at, value.data, SHORT);
        else
            memcpy(at, value.data, length);
        at += length;
    }
    out->size += size;
}

static void set_range(hl_plain_range *range, hl_view min, hl_view max)
{
    hl_plain_range wider = {.has_values = true, .has_nan = range->has_nan};
    memcpy(hl_buf_extend(&wider.min, min.size), min.data, min.size);
    memcpy(hl_buf_extend(&wider.max, max.size), max.data, max.size);
    hl_buf_free(&range->min);
    hl_buf_free(&range->max);
    *range = wider;
}

/* Four lanes, so that comparisons do not wait for each other. A zero bound is written as -0 below and +0 above,
 * because the two compare as equal. */
#define DEFINE_WIDEN(type, is_nan)                                                     \
    HL_HOT static void widen_##type(hl_plain_range *range, hl_view plain)              \
    {                                                                                  \
        typedef type number;                                                           \
        const number *values = (const number *)plain.data;                             \
        size_t last = plain.size / sizeof(number) - 1;                                 \
        number min = range->has_values ? *(const number *)range->min.data : values[0]; \
        number max = range->has_values ? *(const number *)range->max.data : values[0]; \
        number mins[4] = {min, min, min, min}, maxes[4] = {max, max, max, max};        \
        bool has_nan = false;                                                          \
        for (size_t i = 0; i <= last; i += 4) {                                        \
            for (size_t lane = 0; lane < 4; lane++) {                                  \
                number value = values[HL_MIN(i + lane, last)];                         \
                mins[lane] = HL_MIN(mins[lane], value);                                \
                maxes[lane] = HL_MAX(maxes[lane], value);                              \
                has_nan |= (is_nan);                                                   \
            }                                                                          \
        }                                                                              \
        for (size_t lane = 0; lane < 4; lane++) {                                      \
            min = HL_MIN(min, mins[lane]);                                             \
            max = HL_MAX(max, maxes[lane]);                                            \
        }                                                                              \
        min = min == 0 ? (number) - 0.0 : min;                                         \
        max = max == 0 ? 0 : max;                                                      \
        range->has_nan |= has_nan;                                                     \
        set_range(range, hl_view_at(&min, sizeof min), hl_view_at(&max, sizeof max));  \
    }

DEFINE_WIDEN(uint8_t, false)
DEFINE_WIDEN(int32_t, false)
DEFINE_WIDEN(int64_t, false)
DEFINE_WIDEN(float, isnan(value))
DEFINE_WIDEN(double, isnan(value))

/* Byte order, eight at a time: most comparisons end in the first word, sooner than a call of memcmp would begin. */
static inline bool is_before(hl_view a, hl_view b)
{
    size_t shared = HL_MIN(a.size, b.size);
    if (shared < sizeof(uint64_t))
        return hl_view_compare(a, b) < 0;
    for (size_t at = 0; at < shared; at += sizeof(uint64_t)) {
        uint64_t left;
        uint64_t right;
        size_t start = HL_MIN(at, shared - sizeof left);
        memcpy(&left, a.data + start, sizeof left);
        memcpy(&right, b.data + start, sizeof right);
        if (left != right)
            return __builtin_bswap64(left) < __builtin_bswap64(right);
    }
    return a.size < b.size;
}

static inline bool is_less(hl_view a, hl_view b, bool is_signed)
{
    if (is_signed && a.data[0] != b.data[0])
        return (int8_t)a.data[0] < (int8_t)b.data[0];
    return is_before(a, b);
}

static inline hl_view next_value(const char **at, size_t width)
{
    uint32_t size = (uint32_t)width;
    if (!width) {
        memcpy(&size, *at, sizeof size);
        *at += sizeof size;
    }
    *at += size;
    return hl_view_at(*at - size, size);
}

/* The first eight bytes as a number, which settles most comparisons; 0 if there are fewer. */
static inline uint64_t head_of(hl_view value)
{
    uint64_t head = 0;
    if (value.size >= sizeof head)
        memcpy(&head, value.data, sizeof head);
    return __builtin_bswap64(head);
}

/* With a `width`, the values are decimals. */
static inline void widen_bytes(hl_plain_range *range, hl_view plain, size_t width)
{
    const char *at = plain.data;
    hl_view min = range->has_values ? hl_buf_view(&range->min) : next_value(&at, width);
    hl_view max = range->has_values ? hl_buf_view(&range->max) : min;
    uint64_t min_head = UINT64_MAX;
    uint64_t max_head = 0;
    while (at < plain.data + plain.size) {
        hl_view value = next_value(&at, width);
        uint64_t head = width ? 0 : head_of(value);
        if (head > min_head && head < max_head)
            continue;
        if (is_less(max, value, width))
            max = value;
        else if (is_less(value, min, width))
            min = value;
        min_head = min.size < sizeof head ? UINT64_MAX : head_of(min);
        max_head = head_of(max);
    }
    set_range(range, min, max);
}

void hl_plain_range_widen(hl_plain_range *range, const hl_field *field, hl_view plain)
{
    if (!plain.size)
        return;
    if (hl_type_is_bytes(field->type))
        widen_bytes(range, plain, 0);
    else if (field->type == HL_TYPE_DECIMAL)
        widen_bytes(range, plain, hl_plain_width(field));
    else if (field->type == HL_TYPE_DOUBLE)
        widen_double(range, plain);
    else if (field->type == HL_TYPE_FLOAT)
        widen_float(range, plain);
    else if (field->type == HL_TYPE_BOOLEAN)
        widen_uint8_t(range, plain);
    else if (hl_type_width(field->type) == sizeof(int32_t))
        widen_int32_t(range, plain);
    else
        widen_int64_t(range, plain);
}

void hl_plain_range_cover(hl_plain_range *range, hl_view min, hl_view max)
{
    bool keeps_min = range->has_values && is_before(hl_buf_view(&range->min), min);
    bool keeps_max = range->has_values && is_before(max, hl_buf_view(&range->max));
    set_range(range, keeps_min ? hl_buf_view(&range->min) : min, keeps_max ? hl_buf_view(&range->max) : max);
}
