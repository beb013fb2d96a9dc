#include "columns/predicate.h"

#include <math.h>

typedef enum order {
    BELOW,
    SAME,
    ABOVE,
    UNKNOWN
} order;

#define ORDER_OF(a, b) ((a) < (b) ? BELOW : (a) > (b) ? ABOVE : SAME)

static bool is_real(hl_type type)
{
    return type == HL_TYPE_FLOAT || type == HL_TYPE_DOUBLE;
}

static bool is_integer(hl_type type)
{
    return type == HL_TYPE_INT || type == HL_TYPE_LONG;
}

static bool may_be_micros(hl_type type)
{
    return type == HL_TYPE_LONG || type == HL_TYPE_TIMESTAMP || type == HL_TYPE_TIMESTAMP_NTZ;
}

static order compare_reals(const hl_scalar *bound, const hl_scalar *value)
{
    double real = bound->real;
    /* Rounded as the rows will be when they are promoted. */
    if (is_integer(bound->type))
        real = value->type == HL_TYPE_FLOAT ? (float)(int64_t)bound->integer : (double)(int64_t)bound->integer;
    if (isnan(real))
        return UNKNOWN;
    return isnan(value->real) ? BELOW : ORDER_OF(real, value->real);
}

static order compare_decimals(const hl_scalar *bound, const hl_scalar *value)
{
    int scale = HL_MAX(bound->scale, value->scale);
    hl_int128 left = bound->integer;
    hl_int128 right = value->integer;
    if (!hl_decimal_rescale(&left, bound->scale, scale) || !hl_decimal_rescale(&right, value->scale, scale))
        return UNKNOWN;
    return ORDER_OF(left, right);
}

/* Where `bound` lies beside `value`. An old file's bound may be of a type that was promoted since. */
static order compare(const hl_scalar *bound, const hl_scalar *value)
{
    hl_type from = bound->type;
    hl_type to = value->type;
    if (bound->is_null)
        return UNKNOWN;
    if (hl_type_is_bytes(from) && hl_type_is_bytes(to)) {
        int difference = hl_view_compare(bound->bytes, value->bytes);
        return ORDER_OF(difference, 0);
    }
    if (is_real(to) && (is_real(from) || is_integer(from)))
        return compare_reals(bound, value);
    if (from == HL_TYPE_DECIMAL && to == HL_TYPE_DECIMAL)
        return compare_decimals(bound, value);
    if (from == to || (is_integer(from) && is_integer(to)) || (may_be_micros(from) && may_be_micros(to)))
        return ORDER_OF(bound->integer, value->integer);
    return UNKNOWN;
}

static bool may_match_value(hl_comparison comparison, const hl_scalar *value, const hl_value_range *range)
{
    order min = compare(&range->min, value);
    order max = compare(&range->max, value);
    switch (comparison) {
    case HL_LESS:
        return min != ABOVE && min != SAME;
    case HL_LESS_OR_EQUAL:
        return min != ABOVE;
    case HL_GREATER:
        return max != BELOW && max != SAME;
    case HL_GREATER_OR_EQUAL:
        return max != BELOW;
    default:
        return min != ABOVE && max != BELOW;
    }
}

bool hl_predicate_may_match(const hl_predicate *predicate, const hl_value_range *range)
{
    if (predicate->comparison == HL_IS_NULL)
        return range->may_have_nulls;
    if (predicate->comparison == HL_IS_NOT_NULL || !range->may_have_values)
        return range->may_have_values;
    for (size_t i = 0; i < predicate->value_count; i++)
        if (may_match_value(predicate->comparison, &predicate->values[i], range))
            return true;
    return false;
}

static bool may_hold(const hl_column *column, const hl_field *field, const hl_scalar *value)
{
    bool are_bytes = hl_type_is_bytes(column->type) && hl_type_is_bytes(value->type);
    for (size_t row = 0; row < column->length; row++) {
        if (hl_column_is_null(column, row) || (are_bytes && !hl_view_equal(hl_column_view(column, row), value->bytes)))
            continue;
        hl_scalar stored = hl_scalar_at(column, field, row);
        order place = compare(&stored, value);
        if (place == SAME || place == UNKNOWN)
            return true;
    }
    return false;
}

bool hl_predicate_may_equal_any(const hl_predicate *predicate, const hl_column *column, const hl_field *field)
{
    for (size_t i = 0; i < predicate->value_count; i++)
        if (may_hold(column, field, &predicate->values[i]))
            return true;
    return false;
}
