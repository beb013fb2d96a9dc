#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

void hl_buf_grow(hl_buf *buf, size_t extra)
{
    HL_ASSERT(extra < SIZE_MAX / 2 - buf->size);
    size_t capacity = HL_MAX(HL_MAX(buf->size + extra + 1, buf->capacity + buf->capacity / 2), 64);
    const char *borrowed = buf->capacity ? NULL : buf->data;
    buf->data = hl_realloc(borrowed ? NULL : buf->data, capacity, 1);
    if (borrowed)
        memcpy(buf->data, borrowed, buf->size);
    buf->capacity = capacity;
}

void hl_buf_free(hl_buf *buf)
{
    if (buf->capacity)
        free(buf->data);
    *buf = (hl_buf){0};
}

void hl_buf_printf(hl_buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    HL_ASSERT(length >= 0);

    va_start(arguments, format);
    (void)vsnprintf(hl_buf_reserve(buf, (size_t)length + 1), (size_t)length + 1, format, arguments);
    va_end(arguments);
    buf->size += (size_t)length;
}

char *hl_buf_take_text(hl_buf *buf)
{
    char *text = hl_buf_text(buf);
    *buf = (hl_buf){0};
    return text;
}
