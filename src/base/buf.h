#ifndef HL_BASE_BUF_H
#define HL_BASE_BUF_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

/* Borrowed bytes, not terminated. */
typedef struct hl_view {
    const char *data;
    size_t size;
} hl_view;

/* For "%.*s". Long values are cut, so that they cannot crowd the rest out of a message. */
#define HL_VIEW_ARGS(view) (int)HL_MIN((view).size, 200), ((view).data ? (view).data : "")

static inline hl_view hl_view_at(const void *data, size_t size)
{
    hl_view view = {(const char *)data, size};
    return view;
}

static inline hl_view hl_view_of(const char *text)
{
    return hl_view_at(text, strlen(text));
}

static inline bool hl_view_equal(hl_view a, hl_view b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Byte order; a prefix comes first. */
static inline int hl_view_compare(hl_view a, hl_view b)
{
    size_t shared = HL_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Growing bytes. A zeroed one is empty. With data but no capacity it borrows, and copies on its first growth. */
typedef struct hl_buf {
    char *data;
    size_t size;
    size_t capacity;
} hl_buf;

void hl_buf_grow(hl_buf *buf, size_t extra);
void hl_buf_free(hl_buf *buf);

/* Room for `extra` more bytes; returns where they go. The caller adds what it wrote to `size`. */
static inline char *hl_buf_reserve(hl_buf *buf, size_t extra)
{
    if (__builtin_expect(!buf->data || buf->size + extra >= buf->capacity, 0))
        hl_buf_grow(buf, extra);
    return buf->data + buf->size;
}

/* Adds `extra` bytes for the caller to fill. */
static inline char *hl_buf_extend(hl_buf *buf, size_t extra)
{
    char *at = hl_buf_reserve(buf, extra);
    buf->size += extra;
    return at;
}

static inline void hl_buf_append(hl_buf *buf, const void *bytes, size_t size)
{
    if (size)
        memcpy(hl_buf_extend(buf, size), bytes, size);
}

static inline void hl_buf_append_view(hl_buf *buf, hl_view view)
{
    hl_buf_append(buf, view.data, view.size);
}

static inline void hl_buf_append_text(hl_buf *buf, const char *text)
{
    hl_buf_append(buf, text, strlen(text));
}

static inline void hl_buf_append_byte(hl_buf *buf, int byte)
{
    *hl_buf_extend(buf, 1) = (char)byte;
}

static inline void hl_buf_append_be32(hl_buf *buf, uint32_t value)
{
    uint32_t swapped = __builtin_bswap32(value);
    hl_buf_append(buf, &swapped, sizeof swapped);
}

static inline void hl_buf_append_be64(hl_buf *buf, uint64_t value)
{
    uint64_t swapped = __builtin_bswap64(value);
    hl_buf_append(buf, &swapped, sizeof swapped);
}

static inline hl_view hl_buf_view(const hl_buf *buf)
{
    return hl_view_at(buf->data, buf->size);
}

/* The content as a C string, borrowed until the next change. The terminator is not counted in `size`. */
static inline char *hl_buf_text(hl_buf *buf)
{
    *hl_buf_reserve(buf, 1) = '\0';
    return buf->data;
}

void hl_buf_printf(hl_buf *buf, const char *format, ...) HL_PRINTF(2, 3);

/* Empties `buf`; the caller owns the C string that it held. */
__attribute__((returns_nonnull)) char *hl_buf_take_text(hl_buf *buf);

#endif
