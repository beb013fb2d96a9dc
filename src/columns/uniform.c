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
