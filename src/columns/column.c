#include "columns/column.h"

#include "base/hot.h"
#include "hoodlet/arrow.h"

static bool has_offsets(hl_type type)
{
    return hl_type_is_bytes(type) || hl_type_is_repeated(type);
}

static hl_column make_shell(hl_type type, size_t child_count)
{
    hl_column column = {.type = type, .child_count = child_count};
    if (child_count)
        column.children = hl_alloc(child_count, sizeof column);
    if (has_offsets(type))
        hl_column_append_offset(&column, 0);
    /* So that views of empty strings, and exported buffers, never point at NULL. */
    if (!hl_type_is_nested(type))
        hl_buf_reserve(&column.values, 0);
    return column;
}

hl_column hl_column_of(hl_type type)
{
    return make_shell(type, 0);
}

hl_column hl_column_make(const hl_field *field)
{
    hl_column column = make_shell(field->type, field->child_count);
    for (size_t i = 0; i < field->child_count; i++)
        column.children[i] = hl_column_make(&field->children[i]);
    return column;
}

hl_column hl_column_make_like(const hl_column *other)
{
    hl_column column = make_shell(other->type, other->child_count);
    for (size_t i = 0; i < other->child_count; i++)
        column.children[i] = hl_column_make_like(&other->children[i]);
    return column;
}

void hl_column_free(hl_column *column)
{
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_free(&column->children[i]);
    free(column->children);
    hl_buf_free(&column->validity);
    hl_buf_free(&column->offsets);
    hl_buf_free(&column->values);
    if (column->imported) {
        column->imported->release(column->imported);
        free(column->imported);
    }
    *column = (hl_column){0};
}

void hl_column_truncate(hl_column *column, size_t length)
{
    HL_ASSERT(length <= column->length && !column->imported);
    if (length == 0)
        column->null_count = 0;
    for (size_t row = length; row < column->length && column->null_count; row++)
        column->null_count -= !hl_bit_get(column->validity.data, row);
    column->validity.size = column->null_count ? (length + 7) / 8 : 0;
    column->length = length;

    size_t inner_length = length;
    if (has_offsets(column->type)) {
        inner_length = hl_column_offset(column, length);
        column->offsets.size = (length + 1) * sizeof(int32_t);
    }
    if (hl_type_is_bytes(column->type))
        column->values.size = inner_length;
    else if (column->type == HL_TYPE_BOOLEAN)
        column->values.size = (length + 7) / 8;
    else
        column->values.size = length * hl_type_width(column->type);
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_truncate(&column->children[i], inner_length);
}

size_t hl_column_bytes(const hl_column *column)
{
    size_t bytes = column->validity.size + column->offsets.size + column->values.size;
    for (size_t i = 0; i < column->child_count; i++)
        bytes += hl_column_bytes(&column->children[i]);
    return bytes;
}

/* Before the first null. */
static void start_validity(hl_column *column)
{
    size_t size = (column->length + 7) / 8;
    column->validity.size = 0;
    memset(hl_buf_extend(&column->validity, size), 0xff, size);
}

void hl_column_append_null(hl_column *column)
{
    size_t width = hl_type_width(column->type);
    if (width)
        memset(hl_buf_extend(&column->values, width), 0, width);
    else if (column->type == HL_TYPE_BOOLEAN)
        hl_bit_append(&column->values, column->length, false);
    else if (has_offsets(column->type))
        hl_column_append_offset(column, hl_column_offset(column, column->length));
    else
        for (size_t i = 0; i < column->child_count; i++)
            hl_column_append_null(&column->children[i]);
    if (column->null_count++ == 0)
        start_validity(column);
    hl_bit_append(&column->validity, column->length++, false);
}

void hl_column_append_nulls(hl_column *column, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hl_column_append_null(column);
}

void hl_column_append_repeated(hl_column *column, hl_view value, size_t count)
{
    hl_buf_reserve(&column->values, value.size * count);
    for (size_t i = 0; i < count; i++)
        hl_column_append_view(column, value);
}

/* Ends `count` rows with the validity of `rows` in `from`, or, without `rows`, of those from `start` on. */
static void end_rows_like(hl_column *to, const hl_column *from, const uint32_t *rows, size_t start, size_t count)
{
    if (!from->null_count || !count) {
        hl_column_end_rows(to, count);
        return;
    }
    if (!to->null_count)
        start_validity(to);
    size_t at = to->length;
    hl_buf_extend(&to->validity, (at + count + 7) / 8 - to->validity.size);
    uint8_t *out = (uint8_t *)to->validity.data;
    const char *in = from->validity.data;
    size_t nulls = 0;
    unsigned bits = at % 8 ? out[at / 8] & ((1U << at % 8) - 1) : 0;
    for (size_t i = 0; i < count; i++, at++) {
        bool is_valid = hl_bit_get(in, rows ? rows[i] : start + i);
        bits = (at % 8 ? bits : 0) | (unsigned)is_valid << at % 8;
        out[at / 8] = (uint8_t)bits;
        nulls += !is_valid;
    }
    to->length = at;
    to->null_count += nulls;
    if (!to->null_count)
        to->validity.size = 0;
}

void hl_column_append_range(hl_column *to, const hl_column *from, size_t start, size_t count)
{
    size_t width = hl_type_width(from->type);
    if (count == 0)
        return;
    if (width) {
        hl_buf_append(&to->values, from->values.data + start * width, count * width);
    } else if (from->type == HL_TYPE_BOOLEAN) {
        for (size_t i = 0; i < count; i++)
            hl_bit_append(&to->values, to->length + i, hl_column_boolean(from, start + i));
    } else if (from->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < from->child_count; i++)
            hl_column_append_range(&to->children[i], &from->children[i], start, count);
    } else {
        size_t first = hl_column_offset(from, start);
        size_t size = hl_column_offset(from, start + count) - first;
        size_t base = hl_column_offset(to, to->length);
        HL_ASSERT(base + size <= INT32_MAX);
        char *offsets = hl_buf_extend(&to->offsets, count * sizeof(int32_t));
        for (size_t i = 0; i < count; i++) {
            int32_t end = (int32_t)(hl_column_offset(from, start + i + 1) - first + base);
            memcpy(offsets + i * sizeof end, &end, sizeof end);
        }
        if (hl_type_is_bytes(from->type))
            hl_buf_append(&to->values, from->values.data + first, size);
        else
            hl_column_append_range(&to->children[0], &from->children[0], first, size);
    }
    end_rows_like(to, from, NULL, start, count);
}

/* Rows mostly go to memory that is in no cache, and a store that waits for its line holds up all that follow. */
enum {
    WRITE_AHEAD = 512
};

/* Inlined with a constant `width`, so that each copy is one move. */
static inline void gather_fixed(hl_column *to, const hl_column *from, const uint32_t *rows, size_t count, size_t width)
{
    char *out = hl_buf_extend(&to->values, count * width);
    const char *in = from->values.data;
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, in + rows[i] * width, width);
}

HL_HOT static void gather_bytes(hl_column *to, const hl_column *from, const uint32_t *rows, size_t count)
{
    enum {
        PIECE = 16,
        SHORT = 3 * PIECE,
    };
    const hl_column source = *from; /* A copy, so that the stores below cannot be taken to change it. */
    size_t end = to->values.size;
    size_t mean_size = source.values.size / HL_MAX(source.length, 1);
    char *out = hl_buf_reserve(&to->values, count * mean_size + SHORT) - end;
    size_t capacity = to->values.capacity;
    char *offsets = hl_buf_extend(&to->offsets, count * sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        size_t start = hl_column_offset(&source, rows[i]);
        size_t size = hl_column_offset(&source, rows[i] + 1) - start;
        if (__builtin_expect(end + size + SHORT > capacity, 0)) {
            to->values.size = end;
            out = hl_buf_reserve(&to->values, size + SHORT) - end;
            capacity = to->values.capacity;
        }
        hl_prefetch_past(out + end, WRITE_AHEAD);
        /* A copy of constant size is a few moves; what it writes too much, the next value overwrites. */
        if (size > SHORT || start + SHORT > source.values.size)
            memcpy(out + end, source.values.data + start, size);
        else if (mean_size < PIECE && size <= PIECE)
            memcpy(out + end, source.values.data + start, PIECE);
        else
            memcpy(out + end, source.values.data + start, SHORT);
        end += size;
        int32_t offset = (int32_t)end;
        memcpy(offsets + i * sizeof offset, &offset, sizeof offset);
    }
    HL_ASSERT(end <= INT32_MAX);
    to->values.size = end;
}

/* Lists are mostly short, so their elements are gathered all together. */
static void gather_lists(hl_column *to, const hl_column *from, const uint32_t *rows, size_t count)
{
    enum {
        USUAL = 8 /* So many are listed whatever the length, which then takes no branch. */
    };
    HL_VEC(uint32_t) elements = {0};
    for (size_t i = 0; i < count; i++) {
        size_t first = hl_column_offset(from, rows[i]);
        size_t length = hl_column_offset(from, rows[i] + 1) - first;
        hl_vec_reserve(&elements, elements.count + length + USUAL);
        size_t done = 0;
        do {
            for (size_t j = 0; j < USUAL; j++)
                elements.items[elements.count + done + j] = (uint32_t)(first + done + j);
            done += USUAL;
        } while (done < length);
        elements.count += length;
        hl_column_append_offset(to, to->children[0].length + elements.count);
    }
    hl_column_append_rows(&to->children[0], &from->children[0], elements.items, elements.count);
    hl_vec_free(&elements);
}

void hl_column_append_rows(hl_column *to, const hl_column *from, const uint32_t *rows, size_t count)
{
    size_t width = hl_type_width(from->type);
    if (width == 4) {
        gather_fixed(to, from, rows, count, 4);
    } else if (width == 8) {
        gather_fixed(to, from, rows, count, 8);
    } else if (width == 16) {
        gather_fixed(to, from, rows, count, 16);
    } else if (hl_type_is_bytes(from->type)) {
        gather_bytes(to, from, rows, count);
    } else if (from->type == HL_TYPE_BOOLEAN) {
        for (size_t i = 0; i < count; i++)
            hl_bit_append(&to->values, to->length + i, hl_column_boolean(from, rows[i]));
    } else if (from->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < from->child_count; i++)
            hl_column_append_rows(&to->children[i], &from->children[i], rows, count);
    } else {
        gather_lists(to, from, rows, count);
    }
    end_rows_like(to, from, rows, 0, count);
}

void hl_column_keep_rows(hl_column *column, const uint32_t *rows, size_t count)
{
    hl_column kept = hl_column_make_like(column);
    hl_column_append_rows(&kept, column, rows, count);
    hl_column_free(column);
    *column = kept;
}
