#ifndef HL_COLUMNS_COLUMN_H
#define HL_COLUMNS_COLUMN_H

/* Values of one type in Arrow's memory layout. The same struct is built, read and exported. Names live in the
 * hl_field that it was made from, which it does not refer to. */

#include "columns/field.h"

__extension__ typedef __int128 hl_int128;

/* Rows in a batch that passes between stages: small enough to stay in cache, large enough to hide per-batch costs. */
enum {
    HL_BATCH_ROWS = 8192
};

/* Producers end a batch early once it holds about this much, which also keeps 32-bit offsets far from their limit. */
#define HL_BATCH_BYTES (4 * HL_MIB)

typedef struct hl_column {
    hl_type type;
    size_t length;
    size_t null_count;
    hl_buf validity; /* A set bit is a value. Meaningful only while null_count > 0. */
    hl_buf offsets;  /* Of bytes, arrays and maps: length + 1 int32 values. */
    hl_buf values;
    struct hl_column *children;
    size_t child_count;
    struct ArrowArray *imported; /* If set, it owns the buffers, and the column can only be read or freed. */
} hl_column;

/* Rows of a schema: a struct column without nulls, whose children are the columns. Whoever fills the children sets
 * `length`. */
typedef hl_column hl_batch;

/* Empty columns, which the caller owns. */
hl_column hl_column_make(const hl_field *field);
hl_column hl_column_of(hl_type type); /* Not nested. */
hl_column hl_column_make_like(const hl_column *other);

/* Leaves it zeroed, which is safe to free again. */
void hl_column_free(hl_column *column);

/* Drops the rows from `length` on, and anything appended to children for a row that was never ended. Keeps the
 * memory, so truncating to 0 is how a column is reused. */
void hl_column_truncate(hl_column *column, size_t length);

/* Bytes of content, children included. */
size_t hl_column_bytes(const hl_column *column);

static inline bool hl_bit_get(const void *bits, size_t index)
{
    return (((const uint8_t *)bits)[index / 8] >> (index % 8)) & 1;
}

static inline void hl_bit_put(void *bits, size_t index, bool value)
{
    uint8_t *byte = (uint8_t *)bits + index / 8;
    *byte = (uint8_t)((*byte & ~(1U << (index % 8))) | (unsigned)value << (index % 8));
}

/* `index` must be the number of bits that `bits` holds. */
static inline void hl_bit_append(hl_buf *bits, size_t index, bool value)
{
    if (index % 8 == 0)
        hl_buf_append_byte(bits, value);
    else
        hl_bit_put(bits->data, index, value);
}

/* Reading. The value under a null is unspecified. */

static inline bool hl_column_is_null(const hl_column *column, size_t row)
{
    return column->null_count && !hl_bit_get(column->validity.data, row);
}

static inline bool hl_column_boolean(const hl_column *column, size_t row)
{
    return hl_bit_get(column->values.data, row);
}

#define HL_DEFINE_COLUMN_READER(name, type)                                     \
    static inline type hl_column_##name(const hl_column *column, size_t row)    \
    {                                                                           \
        type value;                                                             \
        memcpy(&value, column->values.data + row * sizeof value, sizeof value); \
        return value;                                                           \
    }

HL_DEFINE_COLUMN_READER(int32, int32_t)
HL_DEFINE_COLUMN_READER(int64, int64_t)
HL_DEFINE_COLUMN_READER(float, float)
HL_DEFINE_COLUMN_READER(double, double)
HL_DEFINE_COLUMN_READER(decimal, hl_int128)

/* Where a row's bytes or elements start; `row` may be the length. */
static inline size_t hl_column_offset(const hl_column *column, size_t row)
{
    int32_t offset;
    memcpy(&offset, column->offsets.data + row * sizeof offset, sizeof offset);
    return (size_t)offset;
}

static inline hl_view hl_column_view(const hl_column *column, size_t row)
{
    size_t start = hl_column_offset(column, row);
    return hl_view_at(column->values.data + start, hl_column_offset(column, row + 1) - start);
}

/* Building. */

void hl_column_append_null(hl_column *column);
void hl_column_append_nulls(hl_column *column, size_t count);

/* Ends a row whose value is in place; for a struct, one value in every child. */
static inline void hl_column_end_row(hl_column *column)
{
    if (column->null_count)
        hl_bit_append(&column->validity, column->length, true);
    column->length++;
}

static inline void hl_column_end_rows(hl_column *column, size_t count)
{
    for (size_t i = 0; column->null_count && i < count; i++)
        hl_bit_append(&column->validity, column->length + i, true);
    column->length += count;
}

static inline void hl_column_append_offset(hl_column *column, size_t end)
{
    HL_ASSERT(end <= INT32_MAX);
    int32_t offset = (int32_t)end;
    hl_buf_append(&column->offsets, &offset, sizeof offset);
}

/* Ends a string or binary whose bytes were appended to `values`. */
static inline void hl_column_end_bytes(hl_column *column)
{
    hl_column_append_offset(column, column->values.size);
    hl_column_end_row(column);
}

/* Ends an array or map whose elements were appended to its child. */
static inline void hl_column_end_elements(hl_column *column)
{
    hl_column_append_offset(column, column->children[0].length);
    hl_column_end_row(column);
}

static inline void hl_column_append_view(hl_column *column, hl_view value)
{
    hl_buf_append_view(&column->values, value);
    hl_column_end_bytes(column);
}

static inline void hl_column_append_boolean(hl_column *column, bool value)
{
    hl_bit_append(&column->values, column->length, value);
    hl_column_end_row(column);
}

#define HL_DEFINE_COLUMN_APPENDER(name, type)                                 \
    static inline void hl_column_append_##name(hl_column *column, type value) \
    {                                                                         \
        hl_buf_append(&column->values, &value, sizeof value);                 \
        hl_column_end_row(column);                                            \
    }

HL_DEFINE_COLUMN_APPENDER(int32, int32_t)
HL_DEFINE_COLUMN_APPENDER(int64, int64_t)
HL_DEFINE_COLUMN_APPENDER(float, float)
HL_DEFINE_COLUMN_APPENDER(double, double)
HL_DEFINE_COLUMN_APPENDER(decimal, hl_int128)

/* Copying between columns of one type. */

void hl_column_append_range(hl_column *to, const hl_column *from, size_t start, size_t count);
void hl_column_append_rows(hl_column *to, const hl_column *from, const uint32_t *rows, size_t count);
void hl_column_append_repeated(hl_column *column, hl_view value, size_t count);

/* Replaces `column` by the given rows of itself. */
void hl_column_keep_rows(hl_column *column, const uint32_t *rows, size_t count);

#endif
