#include "columns/summary.h"

#include <math.h>

static bool is_real_less(double a, double b)
{
    return a < b || (isnan(b) && !isnan(a));
}

/* The first bytes settle most comparisons, sooner than a call of memcmp would begin. */
static inline bool is_view_less(hl_view a, hl_view b)
{
    if (a.size >= sizeof(uint64_t) && b.size >= sizeof(uint64_t)) {
        uint64_t left;
        uint64_t right;
        memcpy(&left, a.data, sizeof left);
        memcpy(&right, b.data, sizeof right);
        if (left != right)
            return __builtin_bswap64(left) < __builtin_bswap64(right);
    }
    return hl_view_compare(a, b) < 0;
}

static bool is_less(const hl_scalar *a, const hl_scalar *b)
{
    if (hl_type_is_bytes(a->type))
        return is_view_less(a->bytes, b->bytes);
    return a->type == HL_TYPE_FLOAT || a->type == HL_TYPE_DOUBLE ? is_real_less(a->real, b->real)
                                                                 : a->integer < b->integer;
}

/* A cut maximum ends in the greatest character or byte, in place of a lesser one. */
static void copy_bytes(const hl_scalar *value, bool is_max, hl_buf *out)
{
    const hl_view greatest = hl_view_of(value->type == HL_TYPE_STRING ? "\xf4\x8f\xbf\xbf" : "\xff");
    const hl_view bytes = value->bytes;
    size_t cut = HL_MIN(bytes.size, HL_SUMMARY_LONGEST_BOUND);
    while (cut < bytes.size && ((value->type == HL_TYPE_STRING && (bytes.data[cut] & 0xc0) == 0x80) ||
                                (is_max && (uint8_t)bytes.data[cut] >= (uint8_t)greatest.data[0])))
        cut++;
    out->size = 0;
    hl_buf_append(out, bytes.data, cut);
    if (is_max && cut < bytes.size)
        hl_buf_append_view(out, greatest);
}

static void set_bound(hl_scalar *bound, hl_buf *bytes, const hl_scalar *value, bool is_max)
{
    *bound = *value;
    if (!hl_type_is_bytes(value->type))
        return;
    copy_bytes(value, is_max, bytes);
    bound->bytes = hl_buf_view(bytes);
}

void hl_summary_widen(hl_summary *summary, const hl_scalar *min, const hl_scalar *max)
{
    if (!summary->has_bounds || is_less(min, &summary->min))
        set_bound(&summary->min, &summary->min_bytes, min, false);
    if (!summary->has_bounds || is_less(&summary->max, max))
        set_bound(&summary->max, &summary->max_bytes, max, true);
    summary->has_bounds = true;
}

/* These find the rows of the least and greatest values of a column without nulls. */
#define DEFINE_FIND(name, type, less)                                             \
    static void find_##name(const hl_column *column, size_t *least, size_t *most) \
    {                                                                             \
        type min = hl_column_##name(column, 0);                                   \
        type max = min;                                                           \
        for (size_t row = 1; row < column->length; row++) {                       \
            type value = hl_column_##name(column, row);                           \
            if (less(max, value)) {                                               \
                max = value;                                                      \
                *most = row;                                                      \
            } else if (less(value, min)) {                                        \
                min = value;                                                      \
                *least = row;                                                     \
            }                                                                     \
        }                                                                         \
    }

#define IS_LESS(a, b) ((a) < (b))
DEFINE_FIND(boolean, bool, IS_LESS)
DEFINE_FIND(int32, int32_t, IS_LESS)
DEFINE_FIND(int64, int64_t, IS_LESS)
DEFINE_FIND(decimal, hl_int128, IS_LESS)
DEFINE_FIND(float, float, is_real_less)
DEFINE_FIND(double, double, is_real_less)
DEFINE_FIND(view, hl_view, is_view_less)

static void add_values(hl_summary *summary, const hl_field *field, const hl_column *column)
{
    if (column->length == 0)
        return;
    size_t least = 0;
    size_t most = 0;
    (hl_type_is_bytes(column->type)     ? find_view
     : column->type == HL_TYPE_BOOLEAN  ? find_boolean
     : column->type == HL_TYPE_DECIMAL  ? find_decimal
     : column->type == HL_TYPE_FLOAT    ? find_float
     : column->type == HL_TYPE_DOUBLE   ? find_double
     : hl_type_width(column->type) == 4 ? find_int32
                                        : find_int64)(column, &least, &most);
    const hl_scalar min = hl_scalar_at(column, field, least);
    const hl_scalar max = hl_scalar_at(column, field, most);
    hl_summary_widen(summary, &min, &max);
}

static bool is_null_on_path(const hl_field_path *path, const hl_batch *rows, size_t row)
{
    for (size_t i = 0; i < path->depth; i++) {
        rows = &rows->children[path->steps[i]];
        if (hl_column_is_null(rows, row))
            return true;
    }
    return false;
}

void hl_summary_add_rows(hl_summary *summary, const hl_field_path *path, const hl_batch *rows)
{
    const hl_column *column = hl_field_path_column(path, rows);
    summary->row_count += rows->length;
    if (column->null_count == column->length) {
        summary->null_count += rows->length;
        return;
    }
    if (path->depth == 1 && column->null_count == 0) {
        add_values(summary, path->field, column);
        return;
    }
    HL_VEC(uint32_t) present = {0};
    for (uint32_t row = 0; row < rows->length; row++)
        if (!is_null_on_path(path, rows, row))
            hl_vec_push(&present, row);
    hl_column values = hl_column_of(column->type);
    hl_column_append_rows(&values, column, present.items, present.count);
    summary->null_count += rows->length - present.count;
    add_values(summary, path->field, &values);
    hl_column_free(&values);
    hl_vec_free(&present);
}

void hl_summary_add(hl_summary *summary, const hl_summary *other)
{
    summary->row_count += other->row_count;
    summary->null_count += other->null_count;
    summary->stored_bytes += other->stored_bytes;
    summary->plain_bytes += other->plain_bytes;
    if (other->has_bounds)
        hl_summary_widen(summary, &other->min, &other->max);
}

void hl_summary_free(hl_summary *summary)
{
    hl_buf_free(&summary->min_bytes);
    hl_buf_free(&summary->max_bytes);
    *summary = (hl_summary){0};
}
