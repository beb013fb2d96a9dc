#include "columns/uniform.h"

bool hl_column_is_one_string(const hl_column *column, size_t start, size_t count)
{
    if (column->type != HL_TYPE_STRING || column->null_count)
        return false;
    hl_view first = hl_column_view(column, start);
    size_t offset = hl_column_offset(column, start);
    if (hl_column_offset(column, start + count) - offset != count * first.size ||
        memcmp(first.data, first.data + first.size, (count - 1) * first.size) != 0)
        return false;
    for (size_t i = 1; i < count; i++)
        if (hl_column_offset(column, start + i) != offset + i * first.size)
            return false;
    return true;
}

static bool are_same_bytes(const char *a, const char *b, size_t size)
{
    return a == b || memcmp(a, b, size) == 0;
}

bool hl_columns_are_same_strings(const hl_column *a, const hl_column *b)
{
    return a->type == HL_TYPE_STRING && b->type == HL_TYPE_STRING && !a->null_count && !b->null_count &&
           a->length == b->length &&
           are_same_bytes(a->offsets.data, b->offsets.data, (a->length + 1) * sizeof(int32_t)) &&
           are_same_bytes(a->values.data, b->values.data, hl_column_offset(a, a->length));
}
