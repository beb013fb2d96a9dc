#ifndef HL_FORMAT_PARQUET_PLAIN_H
#define HL_FORMAT_PARQUET_PLAIN_H

/* Parquet's plain encoding: values of one width side by side, or each after its length. */

#include "columns/column.h"

/* Borrowed values without nulls. */
typedef struct hl_values {
    const char *data;
    const int32_t *offsets; /* Into `data`, if `width` is 0. */
    size_t width;
    size_t count;
} hl_values;

static inline hl_view hl_values_at(const hl_values *values, size_t index)
{
    if (values->width)
        return hl_view_at(values->data + index * values->width, values->width);
    const int32_t *offsets = values->offsets + index;
    return hl_view_at(values->data + offsets[0], (size_t)(offsets[1] - offsets[0]));
}

static inline hl_values hl_values_from(hl_values values, size_t start)
{
    if (values.width)
        values.data += start * values.width;
    else
        values.offsets += start;
    values.count -= start;
    return values;
}

/* Bytes for a value: 0 if it varies, and 1 for a boolean, which is packed only when its page ends. */
size_t hl_plain_width(const hl_field *field);

size_t hl_plain_size(const hl_values *values);
void hl_plain_append(const hl_values *values, hl_buf *out);

/* The least and greatest of some values, each as a footer holds it. A zeroed one has seen none. */
typedef struct hl_plain_range {
    bool has_values;
    bool has_nan;
    hl_buf min;
    hl_buf max;
} hl_plain_range;

void hl_plain_range_widen(hl_plain_range *range, const hl_field *field, hl_view plain);

/* Of strings. */
void hl_plain_range_cover(hl_plain_range *range, hl_view min, hl_view max);

#endif
