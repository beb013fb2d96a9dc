#include "metadata/combine.h"

#include <math.h>

#include "format/avro_wire.h"

/* The records lie one after another in memory, so the addresses of the names give their order. */
static int compare_files(const void *left, const void *right)
{
    const hl_view *a = &((const hl_listed_file *)left)->name;
    const hl_view *b = &((const hl_listed_file *)right)->name;
    int order = hl_view_compare(*a, *b);
    return order ? order : (a->data > b->data) - (a->data < b->data);
}

void hl_listed_files_settle(hl_listed_files *files)
{
    hl_vec_sort(files, compare_files);
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        hl_listed_file file = files->items[i];
        if (kept && hl_view_equal(files->items[kept - 1].name, file.name)) {
            kept--;
            file.size = HL_MAX(file.size, files->items[kept].size);
        }
        if (!file.is_deleted)
            files->items[kept++] = file;
    }
    files->count = kept;
}

typedef enum family {
    INTEGERS,
    REALS,
    BYTES,
    DECIMALS,
} family;

static family family_of(const hl_column_stats *stats, hl_stat_wrapper wrapper)
{
    if (wrapper == HL_STAT_DECIMAL || stats->type == HL_STAT_TYPE_DECIMAL)
        return DECIMALS;
    if (wrapper == HL_STAT_BYTES || wrapper == HL_STAT_STRING)
        return BYTES;
    return wrapper == HL_STAT_FLOAT || wrapper == HL_STAT_DOUBLE ? REALS : INTEGERS;
}

static hl_view scale_text(const hl_column_stats *stats)
{
    hl_view details = stats->type_details;
    const char *comma = details.size ? memchr(details.data, ',', details.size) : NULL;
    return comma ? hl_view_at(comma, (size_t)(details.data + details.size - comma)) : details;
}

/* Gives the older `value` the type that its column has now; false if its order would not survive that. */
static bool promote(const hl_column_stats *older, const hl_column_stats *newer, hl_stat_wrapper wrapper,
                    hl_stat_value *value)
{
    const family from = family_of(older, value->wrapper);
    const family to = family_of(newer, wrapper);
    if (older->type != newer->type && HL_MAX(older->type, newer->type) > HL_STAT_TYPE_BYTES)
        return false;
    if (from == INTEGERS && to == REALS)
        value->real = wrapper == HL_STAT_FLOAT ? (float)value->integer : (double)value->integer;
    else if (from != to || !hl_view_equal(scale_text(older), scale_text(newer)))
        return false;
    bool is_wider = (value->wrapper == HL_STAT_LONG && wrapper == HL_STAT_INT) ||
                    (value->wrapper == HL_STAT_DOUBLE && wrapper == HL_STAT_FLOAT);
    value->wrapper = wrapper;
    return !is_wider;
}

static hl_int128 unscaled(hl_view bytes)
{
    hl_cursor in = hl_cursor_over(bytes);
    return bytes.data ? hl_avro_read_unscaled(&in, bytes.size) : 0;
}

/* As in Java, NaN is above every number. */
static bool is_below(family kind, const hl_stat_value *a, const hl_stat_value *b)
{
    switch (kind) {
    case INTEGERS:
        return a->integer < b->integer;
    case REALS:
        return a->real < b->real || (isnan(b->real) && !isnan(a->real));
    case BYTES:
        return hl_view_compare(a->bytes, b->bytes) < 0;
    default:
        return unscaled(a->bytes) < unscaled(b->bytes);
    }
}

static bool has_bounds(const hl_column_stats *stats)
{
    return stats->min.wrapper != HL_STAT_NULL && stats->max.wrapper != HL_STAT_NULL;
}

static void combine_bounds(const hl_column_stats *older, hl_column_stats *newer)
{
    hl_stat_value min = older->min;
    hl_stat_value max = older->max;
    if (!has_bounds(older) && older->null_count == older->value_count)
        return;
    if (!has_bounds(newer) && newer->null_count == newer->value_count) {
        newer->min = min;
        newer->max = max;
        newer->type = older->type;
        newer->type_details = older->type_details;
    } else if (has_bounds(older) && has_bounds(newer) && promote(older, newer, newer->min.wrapper, &min) &&
               promote(older, newer, newer->max.wrapper, &max)) {
        newer->min = is_below(family_of(newer, min.wrapper), &min, &newer->min) ? min : newer->min;
        newer->max = is_below(family_of(newer, max.wrapper), &newer->max, &max) ? max : newer->max;
    } else {
        newer->min = newer->max = (hl_stat_value){HL_STAT_NULL};
    }
}

static void add_count(int64_t *count, int64_t more)
{
    if (*count < 0 || more < 0 || __builtin_add_overflow(*count, more, count))
        *count = HL_STAT_NO_COUNT;
}

void hl_column_stats_combine(const hl_column_stats *older, hl_column_stats *newer)
{
    if (newer->is_deleted || newer->is_tight || older->is_deleted)
        return;
    combine_bounds(older, newer);
    add_count(&newer->value_count, older->value_count);
    add_count(&newer->null_count, older->null_count);
    add_count(&newer->total_size, older->total_size);
    add_count(&newer->total_uncompressed_size, older->total_uncompressed_size);
}
