/* One field of a group of records at a time, with a tight loop for each of the commonest types. */

#include "format/avro_read.h"

enum {
    NOT_OPTIONAL = -1,
    /* A copy of this constant size is a few moves; what it writes too much, the next value overwrites. */
    SHORT_COPY = 64,
};

/* The byte that precedes a value which is not null. */
static int value_tag(const hl_avro_type *type)
{
    if (hl_avro_without_null(type) == type)
        return NOT_OPTIONAL;
    return type->null_branch == 0 ? 2 : 0;
}

static inline bool read_is_present(hl_cursor *in, int tag)
{
    if (tag == NOT_OPTIONAL)
        return true;
    int byte = hl_cursor_byte(in);
    if (__builtin_expect(byte == tag, 1))
        return true;
    if (byte != (tag ^ 2))
        hl_cursor_fail(in);
    return false;
}

/* A set bit of `nulls` is a null. The column's length is a multiple of a word's bits. */
static void end_rows(hl_column *column, size_t count, uint64_t nulls)
{
    if (nulls && !column->null_count) {
        column->validity.size = 0;
        memset(hl_buf_extend(&column->validity, column->length / 8), 0xff, column->length / 8);
    }
    column->null_count += (size_t)__builtin_popcountll(nulls);
    uint64_t valid = ~nulls;
    if (column->null_count)
        hl_buf_append(&column->validity, &valid, (count + 7) / 8);
    column->length += count;
}

static void read_strings(hl_avro_group *group, int tag, hl_column *column)
{
    const size_t count = group->count;
    hl_buf_reserve(&column->values, group->bytes + SHORT_COPY);
    char *values = column->values.data;
    char *offsets = hl_buf_extend(&column->offsets, count * sizeof(int32_t));
    size_t end = column->values.size;
    uint64_t nulls = 0;
    for (size_t i = 0; i < count; i++) {
        hl_cursor in = group->records[i];
        if (read_is_present(&in, tag)) {
            hl_view bytes = hl_avro_read_bytes(&in);
            size_t readable = bytes.size + in.left;
            if (bytes.size <= SHORT_COPY / 2 && readable >= SHORT_COPY / 2)
                memcpy(values + end, bytes.data, SHORT_COPY / 2);
            else if (bytes.size <= SHORT_COPY && readable >= SHORT_COPY)
                memcpy(values + end, bytes.data, SHORT_COPY);
            else
                memcpy(values + end, bytes.data, bytes.size);
            end += bytes.size;
        } else {
            nulls |= (uint64_t)1 << i;
        }
        int32_t offset = (int32_t)end;
        memcpy(offsets + i * sizeof offset, &offset, sizeof offset);
        group->records[i] = in;
    }
    column->values.size = end;
    end_rows(column, count, nulls);
}

/* The bits of a number, in the low bytes. */
static inline uint64_t read_number(hl_cursor *in, hl_avro_kind kind)
{
    uint64_t bits = 0;
    if (kind == HL_AVRO_INT)
        bits = (uint64_t)hl_avro_read_int(in);
    else if (kind == HL_AVRO_LONG)
        bits = (uint64_t)hl_avro_read_long(in);
    else
        hl_cursor_copy(in, &bits, kind == HL_AVRO_FLOAT ? sizeof(float) : sizeof(double));
    return bits;
}

/* Inlined with a constant `kind`, which leaves one loop for each. */
__attribute__((always_inline)) static inline void read_numbers(hl_avro_group *group, int tag, hl_avro_kind kind,
                                                               hl_column *column)
{
    const size_t count = group->count;
    const size_t width = kind == HL_AVRO_INT || kind == HL_AVRO_FLOAT ? 4 : 8;
    char *values = hl_buf_extend(&column->values, count * width);
    uint64_t nulls = 0;
    for (size_t i = 0; i < count; i++) {
        hl_cursor in = group->records[i];
        uint64_t bits = 0;
        if (read_is_present(&in, tag))
            bits = read_number(&in, kind);
        else
            nulls |= (uint64_t)1 << i;
        memcpy(values + i * width, &bits, width);
        group->records[i] = in;
    }
    end_rows(column, count, nulls);
}

void hl_avro_group_read(hl_avro_group *group, const hl_avro_type *type, hl_column *column)
{
    const hl_avro_type *value = hl_avro_without_null(type);
    int tag = value_tag(type);
    if (value->kind == HL_AVRO_STRING || (value->kind == HL_AVRO_BYTES && value->column_type == HL_TYPE_BINARY))
        read_strings(group, tag, column);
    else if (value->kind == HL_AVRO_INT)
        read_numbers(group, tag, HL_AVRO_INT, column);
    else if (value->kind == HL_AVRO_LONG && !value->is_millis)
        read_numbers(group, tag, HL_AVRO_LONG, column);
    else if (value->kind == HL_AVRO_FLOAT)
        read_numbers(group, tag, HL_AVRO_FLOAT, column);
    else if (value->kind == HL_AVRO_DOUBLE)
        read_numbers(group, tag, HL_AVRO_DOUBLE, column);
    else
        for (size_t i = 0; i < group->count; i++)
            hl_avro_read(&group->records[i], type, column, &group->empty_items_allowed);
}

/* Inlined with a constant `kind`, which leaves one loop for each. */
__attribute__((always_inline)) static inline void skip_values(hl_avro_group *group, int tag, hl_avro_kind kind)
{
    const size_t count = group->count;
    for (size_t i = 0; i < count; i++) {
        hl_cursor in = group->records[i];
        if (read_is_present(&in, tag)) {
            if (kind == HL_AVRO_STRING)
                (void)hl_avro_read_bytes(&in);
            else
                (void)read_number(&in, kind);
        }
        group->records[i] = in;
    }
}

void hl_avro_group_skip(hl_avro_group *group, const hl_avro_type *type)
{
    hl_avro_kind kind = hl_avro_without_null(type)->kind;
    int tag = value_tag(type);
    if (kind == HL_AVRO_STRING || kind == HL_AVRO_BYTES)
        skip_values(group, tag, HL_AVRO_STRING);
    else if (kind == HL_AVRO_INT || kind == HL_AVRO_LONG)
        skip_values(group, tag, HL_AVRO_LONG);
    else if (kind == HL_AVRO_DOUBLE)
        skip_values(group, tag, HL_AVRO_DOUBLE);
    else
        for (size_t i = 0; i < group->count; i++)
            hl_avro_skip(&group->records[i], type);
}
