#include "columns/counter.h"

#include <stdio.h>

#include "base/hot.h"

enum {
    LONGEST = 64
};

/* Counting in the text itself is several times as fast as printing each number. Returns the new size. */
static size_t add_ten(char *text, size_t start, size_t size)
{
    size_t at = size;
    text[--at] = '0';
    while (at > start && text[at - 1] == '9')
        text[--at] = '0';
    if (at > start) {
        text[at - 1]++;
        return size;
    }
    text[start] = '1';
    text[size] = '0';
    return size + 1;
}

/* Up to ten in a row differ only in their last digit, and are copied by moves of a constant size. */
HL_HOT hl_column hl_counter_column(hl_view prefix, size_t first, size_t count)
{
    HL_ASSERT(prefix.size <= HL_LONGEST_COUNTER_PREFIX && count < INT32_MAX / LONGEST);
    char next[LONGEST] = {0};
    memcpy(next, prefix.data, prefix.size);
    size_t size = prefix.size + (size_t)snprintf(next + prefix.size, LONGEST - prefix.size, "%zu", first);
    size_t longest = prefix.size + (size_t)snprintf(NULL, 0, "%zu", first + count);

    hl_column column = hl_column_of(HL_TYPE_STRING);
    char *values = hl_buf_reserve(&column.values, count * longest + LONGEST);
    char *offsets = hl_buf_extend(&column.offsets, count * sizeof(int32_t));
    size_t end = 0;
    for (size_t row = 0; row < count; size = add_ten(next, prefix.size, size)) {
        for (char digit = next[size - 1]; digit <= '9' && row < count; digit++, row++) {
            memcpy(values + end, next, LONGEST);
            end += size;
            values[end - 1] = digit;
            memcpy(offsets + row * sizeof(int32_t), &(int32_t){(int32_t)end}, sizeof(int32_t));
        }
    }
    column.values.size = end;
    column.length = count;
    return column;
}
