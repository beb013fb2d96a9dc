#include "metadata/stat_range.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "format/avro_wire.h"
#include "metadata/keys.h"

/* Before 1583, Java's older date classes count days by another calendar. */
#define FIRST_SURE_DAY (-141349)
#define MICROS_PER_DAY INT64_C(86400000000)

/* As milliseconds it would be after the year 10000, so a larger bare number is of microseconds. */
#define MOST_MILLIS INT64_C(300000000000000)

/* Parquet's Java writer keeps no statistics for a row group whose two bounds take this much. */
#define FOOTER_BOUNDS_LIMIT 4096

/* Which way a bound may be moved and stay true. */
typedef enum side {
    LOWER = -1,
    UPPER = 1,
} side;

static const hl_scalar unknown = {.is_null = true};
static const hl_value_range anything = {{.is_null = true}, {.is_null = true}, true, true};

static hl_scalar integer_of(hl_type type, hl_int128 value)
{
    return (hl_scalar){.type = type, .integer = value};
}

static hl_scalar decimal_bound(const hl_column_stats *stats, const hl_stat_value *value)
{
    int64_t scale = HL_STAT_DECIMAL_SCALE;
    if (value->wrapper != HL_STAT_DECIMAL) {
        const hl_view details = stats->type_details;
        const char *comma = details.size ? memchr(details.data, ',', details.size) : NULL;
        if (value->wrapper != HL_STAT_BYTES || stats->type != HL_STAT_TYPE_DECIMAL || !comma ||
            !hl_parse_int64(hl_view_at(comma + 1, (size_t)(details.data + details.size - comma - 1)), &scale))
            return unknown;
    }
    hl_cursor in = hl_cursor_over(value->bytes);
    hl_scalar bound = {HL_TYPE_DECIMAL, .scale = (int)scale, .integer = hl_avro_read_unscaled(&in, in.left)};
    return in.failed || scale < 0 || scale > HL_MAX_DECIMAL_PRECISION ? unknown : bound;
}

static hl_scalar timestamp_bound(const hl_column_stats *stats, const hl_stat_value *value, side way)
{
    const hl_int128 number = value->integer;
    /* It passed through a class that may keep only milliseconds. */
    if (value->wrapper == HL_STAT_TIMESTAMP_MICROS)
        return number < FIRST_SURE_DAY * MICROS_PER_DAY ? unknown : integer_of(HL_TYPE_TIMESTAMP, number + way * 999);
    if (value->wrapper != HL_STAT_LONG)
        return unknown;
    switch (stats->type) {
    case HL_STAT_TYPE_TIMESTAMP_MICROS:
    case HL_STAT_TYPE_LOCAL_TIMESTAMP_MICROS:
        return integer_of(HL_TYPE_TIMESTAMP, number);
    case HL_STAT_TYPE_TIMESTAMP_MILLIS:
    case HL_STAT_TYPE_LOCAL_TIMESTAMP_MILLIS:
        return integer_of(HL_TYPE_TIMESTAMP, number * 1000);
    case HL_STAT_TYPE_UNSTATED:
    case HL_STAT_TYPE_LONG: {
        bool may_be_millis = number < MOST_MILLIS && number > -MOST_MILLIS;
        return integer_of(HL_TYPE_TIMESTAMP, may_be_millis && number * way > 0 ? number * 1000 : number);
    }
    default:
        return unknown;
    }
}

static hl_scalar date_bound(const hl_column_stats *stats, const hl_stat_value *value)
{
    bool is_date = value->wrapper == HL_STAT_DATE || value->wrapper == HL_STAT_LOCAL_DATE ||
                   (value->wrapper == HL_STAT_INT && stats->type == HL_STAT_TYPE_DATE);
    return is_date && value->integer >= FIRST_SURE_DAY ? integer_of(HL_TYPE_DATE, value->integer) : unknown;
}

static hl_scalar number_bound(const hl_column_stats *stats, const hl_stat_value *value, hl_stat_source source, side way)
{
    if (stats->type > HL_STAT_TYPE_DOUBLE)
        return unknown;
    if (value->wrapper == HL_STAT_INT || value->wrapper == HL_STAT_LONG)
        return integer_of(HL_TYPE_LONG, value->integer);
    if (value->wrapper != HL_STAT_FLOAT && value->wrapper != HL_STAT_DOUBLE)
        return unknown;
    /* Adding up, Java widens a float by way of its text. */
    double slack = source == HL_STATS_OF_PARTITION && isfinite(value->real) ? fabs(value->real) * FLT_EPSILON : 0;
    return (hl_scalar){.type = HL_TYPE_DOUBLE, .real = value->real + way * slack};
}

static hl_scalar text_bound(const hl_stat_value *value, side way)
{
    const hl_view sure = hl_unambiguous_prefix(value->bytes);
    if (value->wrapper != HL_STAT_STRING || (way == UPPER && sure.size < value->bytes.size))
        return unknown;
    return (hl_scalar){.type = HL_TYPE_STRING, .bytes = sure};
}

static hl_scalar bound_of(const hl_column_stats *stats, hl_stat_source source, hl_type type, side way)
{
    const hl_stat_value *value = way == LOWER ? &stats->min : &stats->max;
    switch (type) {
    case HL_TYPE_BOOLEAN:
        return value->wrapper == HL_STAT_BOOLEAN ? integer_of(type, value->integer) : unknown;
    case HL_TYPE_INT:
    case HL_TYPE_LONG:
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        return number_bound(stats, value, source, way);
    case HL_TYPE_DECIMAL:
        return decimal_bound(stats, value);
    case HL_TYPE_DATE:
        return date_bound(stats, value);
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        return timestamp_bound(stats, value, way);
    case HL_TYPE_STRING:
        return stats->type == HL_STAT_TYPE_UUID ? unknown : text_bound(value, way);
    case HL_TYPE_BINARY: /* Java itself compares bytes as signed; Parquet does not. */
        return source == HL_STATS_OF_BASE_FILE && value->wrapper == HL_STAT_BYTES && stats->type != HL_STAT_TYPE_DECIMAL
                   ? (hl_scalar){.type = type, .bytes = value->bytes}
                   : unknown;
    default:
        return unknown;
    }
}

/* For a row group without statistics Java counts every value as a null, or -1 nulls, and leaves the bounds to the other
 * groups and files. It also prints the bounds of a partition's former numbers, when their column becomes a string. */
static bool may_hide_values(const hl_column_stats *stats, hl_stat_source source, hl_type type)
{
    bool may_be_long = stats->total_uncompressed_size < 0 || stats->total_uncompressed_size >= FOOTER_BOUNDS_LIMIT / 2;
    if (hl_type_is_bytes(type))
        return source == HL_STATS_OF_PARTITION || (stats->null_count > 0 && may_be_long);
    return stats->null_count == stats->value_count;
}

/* A row group with a NaN has no bounds in its footer, which Java takes for bounds of 0. */
static bool may_hide_nan(const hl_value_range *range)
{
    return (range->min.type == HL_TYPE_DOUBLE || range->max.type == HL_TYPE_DOUBLE) &&
           !(range->min.real > 0 || range->max.real < 0);
}

hl_value_range hl_stat_range(const hl_column_stats *stats, hl_stat_source source, hl_type type)
{
    const bool is_from_footers = source != HL_STATS_OF_LOG;
    if (stats->value_count <= 0 || stats->null_count < 0 || stats->null_count > stats->value_count ||
        (is_from_footers && may_hide_values(stats, source, type)))
        return anything;
    hl_value_range range = {bound_of(stats, source, type, LOWER), bound_of(stats, source, type, UPPER),
                            .may_have_nulls = stats->null_count > 0,
                            .may_have_values = stats->null_count < stats->value_count};
    if (is_from_footers && may_hide_nan(&range))
        range.min = range.max = unknown;
    return range;
}
