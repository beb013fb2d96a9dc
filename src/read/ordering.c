#include "read/ordering.h"

#include <math.h>

#include "base/hot.h"

#define SIGN_BIT (UINT64_C(1) << 63)

typedef enum value_class {
    INTEGER,
    REAL,
    DECIMAL,
    TEXT,
} value_class;

/* Ints and longs share a form, as floats and doubles do, so that promoting the column changes nothing. */
static value_class class_of(hl_type type)
{
    if (hl_type_is_bytes(type))
        return TEXT;
    if (type == HL_TYPE_DECIMAL)
        return DECIMAL;
    return type == HL_TYPE_FLOAT || type == HL_TYPE_DOUBLE ? REAL : INTEGER;
}

/* As Double.compare: -0.0 is below 0.0, and NaN above everything. */
static uint64_t real_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value))
        return UINT64_MAX;
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

bool hl_ordering_append(const hl_field *field, const hl_scalar *value, hl_buf *out)
{
    hl_int128 unscaled = value->integer;
    if (value->is_null || class_of(value->type) != class_of(field->type))
        return false;
    switch (class_of(field->type)) {
    case INTEGER:
        hl_buf_append_be64(out, (uint64_t)value->integer ^ SIGN_BIT);
        break;
    case REAL:
        hl_buf_append_be64(out, real_bits(value->real));
        break;
    case DECIMAL:
        if (!hl_decimal_rescale(&unscaled, value->scale, field->scale))
            return false;
        hl_buf_append_be64(out, (uint64_t)(unscaled >> 64) ^ SIGN_BIT);
        hl_buf_append_be64(out, (uint64_t)unscaled);
        break;
    case TEXT: {
        /* UTF-8 has no byte 255, so adding one frees the zero to end the text. */
        char *at = hl_buf_extend(out, value->bytes.size + 1);
        for (size_t i = 0; i < value->bytes.size; i++)
            at[i] = (char)((unsigned char)value->bytes.data[i] + 1);
        at[value->bytes.size] = 0;
        break;
    }
    }
    return true;
}

HL_HOT static void encode_longs(const hl_column *longs, size_t count, hl_column *out)
{
    const hl_column source = *longs; /* A copy, so that the stores below cannot be taken to change it. */
    char *values = hl_buf_extend(&out->values, count * sizeof(uint64_t));
    char *offsets = hl_buf_extend(&out->offsets, count * sizeof(int32_t));
    for (size_t row = 0; row < count; row++) {
        uint64_t bits = __builtin_bswap64((uint64_t)hl_column_int64(&source, row) ^ SIGN_BIT);
        memcpy(values + row * sizeof bits, &bits, sizeof bits);
    }
    for (size_t row = 0; row < count; row++)
        memcpy(offsets + row * sizeof(int32_t), &(int32_t){(int32_t)((row + 1) * sizeof(uint64_t))}, sizeof(int32_t));
    hl_column_end_rows(out, count);
}

void hl_ordering_encode(const hl_field_paths *fields, const hl_batch *rows, hl_column *out)
{
    hl_column_truncate(out, 0);
    const hl_column *plain = hl_field_paths_plain_column(fields, rows);
    if (plain && class_of(plain->type) == INTEGER && hl_type_width(plain->type) == 8) {
        encode_longs(plain, rows->length, out);
        return;
    }
    for (size_t row = 0; row < rows->length; row++) {
        size_t start = out->values.size;
        for (size_t i = 0; i < fields->count; i++) {
            hl_scalar value = hl_field_path_value(&fields->items[i], rows, row);
            if (!hl_ordering_append(fields->items[i].field, &value, &out->values)) {
                out->values.size = start;
                break;
            }
        }
        hl_column_end_bytes(out);
    }
}
