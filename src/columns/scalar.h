#ifndef HL_COLUMNS_SCALAR_H
#define HL_COLUMNS_SCALAR_H

#include "columns/column.h"

/* One value that is not nested. It borrows its bytes. */
typedef struct hl_scalar {
    hl_type type;
    bool is_null;
    int scale;         /* Of a decimal. */
    hl_int128 integer; /* Of a boolean, int, long, decimal, date or timestamp. */
    double real;       /* Of a float or double. */
    hl_view bytes;     /* Of a string or binary. */
} hl_scalar;

static inline hl_scalar hl_scalar_at(const hl_column *column, const hl_field *field, size_t row)
{
    hl_scalar value = {column->type, hl_column_is_null(column, row), field->scale, 0, 0, {NULL, 0}};
    if (hl_type_is_bytes(column->type))
        value.bytes = hl_column_view(column, row);
    else if (column->type == HL_TYPE_BOOLEAN)
        value.integer = hl_column_boolean(column, row);
    else if (column->type == HL_TYPE_FLOAT)
        value.real = hl_column_float(column, row);
    else if (column->type == HL_TYPE_DOUBLE)
        value.real = hl_column_double(column, row);
    else if (column->type == HL_TYPE_DECIMAL)
        value.integer = hl_column_decimal(column, row);
    else if (hl_type_width(column->type) == 4)
        value.integer = hl_column_int32(column, row);
    else if (hl_type_width(column->type) == 8)
        value.integer = hl_column_int64(column, row);
    return value;
}

/* The same number at another scale; false if that would drop digits or overflow. */
static inline bool hl_decimal_rescale(hl_int128 *unscaled, int from_scale, int to_scale)
{
    for (; from_scale < to_scale; from_scale++)
        if (__builtin_mul_overflow(*unscaled, 10, unscaled))
            return false;
    for (; from_scale > to_scale; from_scale--) {
        if (*unscaled % 10 != 0)
            return false;
        *unscaled /= 10;
    }
    return true;
}

#endif
