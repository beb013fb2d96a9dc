#include "metadata/summary_stats.h"

#include <stdio.h>

#include "format/avro_wire.h"

/* The older form is what Java takes from a Parquet footer, where a timestamp is a long. */
static const struct {
    hl_stat_wrapper untyped;
    hl_stat_wrapper typed;
    hl_stat_type type;
} forms[] = {
    [HL_TYPE_BOOLEAN] = {HL_STAT_BOOLEAN, HL_STAT_BOOLEAN, HL_STAT_TYPE_BOOLEAN},
    [HL_TYPE_INT] = {HL_STAT_INT, HL_STAT_INT, HL_STAT_TYPE_INT},
    [HL_TYPE_LONG] = {HL_STAT_LONG, HL_STAT_LONG, HL_STAT_TYPE_LONG},
    [HL_TYPE_FLOAT] = {HL_STAT_FLOAT, HL_STAT_FLOAT, HL_STAT_TYPE_FLOAT},
    [HL_TYPE_DOUBLE] = {HL_STAT_DOUBLE, HL_STAT_DOUBLE, HL_STAT_TYPE_DOUBLE},
    [HL_TYPE_DECIMAL] = {HL_STAT_DECIMAL, HL_STAT_BYTES, HL_STAT_TYPE_DECIMAL},
    [HL_TYPE_DATE] = {HL_STAT_DATE, HL_STAT_INT, HL_STAT_TYPE_DATE},
    [HL_TYPE_TIMESTAMP] = {HL_STAT_LONG, HL_STAT_LONG, HL_STAT_TYPE_TIMESTAMP_MICROS},
    [HL_TYPE_TIMESTAMP_NTZ] = {HL_STAT_LONG, HL_STAT_LONG, HL_STAT_TYPE_LOCAL_TIMESTAMP_MICROS},
    [HL_TYPE_STRING] = {HL_STAT_STRING, HL_STAT_STRING, HL_STAT_TYPE_STRING},
    [HL_TYPE_BINARY] = {HL_STAT_BYTES, HL_STAT_BYTES, HL_STAT_TYPE_BYTES},
};

bool hl_stats_can_hold(const hl_field *field, bool is_typed)
{
    if (field->type != HL_TYPE_DECIMAL || is_typed)
        return !hl_type_is_nested(field->type);
    return field->scale <= HL_STAT_DECIMAL_SCALE && field->precision - field->scale <= HL_STAT_DECIMAL_SCALE;
}

static hl_stat_wrapper wrapper_of(const hl_field *field, bool is_typed)
{
    return is_typed ? forms[field->type].typed : forms[field->type].untyped;
}

static hl_stat_value wrap(const hl_scalar *bound, const hl_field *field, bool is_typed, char *room)
{
    hl_stat_value value = {wrapper_of(field, is_typed), (int64_t)bound->integer, bound->real, bound->bytes};
    if (field->type != HL_TYPE_DECIMAL)
        return value;
    hl_int128 unscaled = bound->integer;
    if (!is_typed)
        (void)hl_decimal_rescale(&unscaled, field->scale, HL_STAT_DECIMAL_SCALE);
    size_t size = 1;
    for (hl_int128 rest = unscaled >> 7; rest != 0 && rest != -1; rest >>= 8)
        size++;
    hl_avro_put_unscaled(room, unscaled, size);
    value.bytes = hl_view_at(room, size);
    return value;
}

static hl_view print_details(const hl_field *field, hl_stats_scratch *scratch)
{
    if (field->type != HL_TYPE_DECIMAL)
        return (hl_view){0};
    snprintf(scratch->details, sizeof scratch->details, "%u,%u", (unsigned)field->precision % 100,
             (unsigned)field->scale % 100);
    return hl_view_of(scratch->details);
}

hl_column_stats hl_stats_of_summary(const hl_summary *summary, const hl_field_path *column, bool is_typed,
                                    hl_stats_scratch *scratch)
{
    const hl_field *field = column->field;
    hl_column_stats stats = {.column_name = hl_view_of(column->name),
                             .value_count = (int64_t)summary->row_count,
                             .null_count = (int64_t)summary->null_count,
                             .total_size = (int64_t)summary->stored_bytes,
                             .total_uncompressed_size = (int64_t)summary->plain_bytes};
    if (summary->has_bounds) {
        stats.min = wrap(&summary->min, field, is_typed, scratch->min);
        stats.max = wrap(&summary->max, field, is_typed, scratch->max);
    }
    if (is_typed) {
        stats.type = forms[field->type].type;
        stats.type_details = print_details(field, scratch);
    }
    return stats;
}

static bool unwrap(const hl_stat_value *value, const hl_field *field, bool is_typed, hl_scalar *out)
{
    /* From a log's rows, Java makes other classes than from a footer. */
    hl_stat_wrapper wrapper = value->wrapper == HL_STAT_LOCAL_DATE         ? HL_STAT_DATE
                              : value->wrapper == HL_STAT_TIMESTAMP_MICROS ? HL_STAT_LONG
                                                                           : value->wrapper;
    *out = (hl_scalar){field->type, false, field->scale, value->integer, value->real, value->bytes};
    if (wrapper != wrapper_of(field, is_typed))
        return false;
    if (field->type != HL_TYPE_DECIMAL)
        return true;
    if (!value->bytes.data)
        return false;
    hl_cursor in = hl_cursor_over(value->bytes);
    out->integer = hl_avro_read_unscaled(&in, value->bytes.size);
    return !in.failed && (is_typed || hl_decimal_rescale(&out->integer, HL_STAT_DECIMAL_SCALE, field->scale));
}

bool hl_summary_of_stats(const hl_column_stats *stats, const hl_field *field, bool is_typed, hl_summary *out)
{
    if (stats->value_count < 0 || stats->null_count < 0)
        return false;
    out->row_count = (uint64_t)stats->value_count;
    out->null_count = (uint64_t)stats->null_count;
    out->stored_bytes = (uint64_t)HL_MAX(stats->total_size, 0);
    out->plain_bytes = (uint64_t)HL_MAX(stats->total_uncompressed_size, 0);
    if (stats->min.wrapper == HL_STAT_NULL && stats->max.wrapper == HL_STAT_NULL)
        return stats->null_count == stats->value_count;

    hl_stats_scratch scratch;
    hl_scalar min;
    hl_scalar max;
    bool is_same_type = is_typed ? stats->type == forms[field->type].type &&
                                       hl_view_equal(stats->type_details, print_details(field, &scratch))
                                 : stats->type == HL_STAT_TYPE_UNSTATED;
    if (!is_same_type || !unwrap(&stats->min, field, is_typed, &min) || !unwrap(&stats->max, field, is_typed, &max))
        return false;
    hl_summary_widen(out, &min, &max);
    return true;
}
