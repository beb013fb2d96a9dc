#include "columns/flat.h"

#include "base/cursor.h"

enum {
    ALIGNMENT = 16
};

static hl_buf borrow_bytes(hl_view bytes)
{
    return (hl_buf){.data = (char *)bytes.data, .size = bytes.size};
}

hl_column hl_column_borrow(const hl_column *column)
{
    hl_column copy = *column;
    copy.imported = NULL;
    copy.validity.capacity = copy.offsets.capacity = copy.values.capacity = 0;
    copy.children = column->child_count ? hl_alloc(column->child_count, sizeof copy) : NULL;
    for (size_t i = 0; i < column->child_count; i++)
        copy.children[i] = hl_column_borrow(&column->children[i]);
    return copy;
}

static size_t padding_after(size_t size)
{
    return (ALIGNMENT - size % ALIGNMENT) % ALIGNMENT;
}

static void append_padded(hl_buf *out, const void *bytes, size_t size)
{
    static const char zeroes[ALIGNMENT];
    hl_buf_append(out, bytes, size);
    hl_buf_append(out, zeroes, padding_after(size));
}

static hl_view read_padded(hl_cursor *in, size_t size)
{
    hl_view bytes = hl_cursor_bytes(in, size);
    hl_cursor_bytes(in, padding_after(size));
    HL_ASSERT(!in->failed);
    return bytes;
}

void hl_column_flatten(const hl_column *column, hl_buf *out)
{
    append_padded(out, column, sizeof *column); /* For its type and sizes. */
    append_padded(out, column->validity.data, column->validity.size);
    append_padded(out, column->offsets.data, column->offsets.size);
    append_padded(out, column->values.data, column->values.size);
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_flatten(&column->children[i], out);
}

static hl_column unflatten(hl_cursor *in)
{
    hl_column column;
    memcpy(&column, read_padded(in, sizeof column).data, sizeof column);
    column.imported = NULL;
    column.validity = borrow_bytes(read_padded(in, column.validity.size));
    column.offsets = borrow_bytes(read_padded(in, column.offsets.size));
    column.values = borrow_bytes(read_padded(in, column.values.size));
    column.children = column.child_count ? hl_alloc(column.child_count, sizeof column) : NULL;
    for (size_t i = 0; i < column.child_count; i++)
        column.children[i] = unflatten(in);
    return column;
}

hl_column hl_column_unflatten(hl_view bytes)
{
    hl_cursor in = hl_cursor_over(bytes);
    return unflatten(&in);
}

static void reserve_like(hl_buf *buf, const hl_buf *model, double times)
{
    if (model->size)
        hl_buf_reserve(buf, (size_t)((double)model->size * times * 17 / 16));
}

void hl_column_reserve_like(hl_column *column, const hl_column *model, double times)
{
    reserve_like(&column->offsets, &model->offsets, times);
    reserve_like(&column->values, &model->values, times);
    for (size_t i = 0; i < column->child_count; i++)
        hl_column_reserve_like(&column->children[i], &model->children[i], times);
}
