#include "output/printable.h"

#include <utf8proc.h>

enum {
    EMOJI_PRESENTATION = 0xfe0f,
    /* A base character can carry any number of marks, none of which takes a column. */
    MAX_CLUSTER_BYTES = 128,
};

/* Controls, line separators, and the marks that reverse the direction of the rest of a line. */
static bool needs_escape(int32_t point)
{
    return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069);
}

static bool is_flag_letter(int32_t point)
{
    return point >= 0x1f1e6 && point <= 0x1f1ff;
}

/* The length of the first character; 0 if it is not UTF-8. */
static size_t decode(hl_view text, int32_t *point)
{
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.size, point);
    return size > 0 ? (size_t)size : 0;
}

static hl_view skip(hl_view text, size_t size)
{
    return hl_view_at(text.data + size, text.size - size);
}

static size_t append_escape(int32_t point, hl_buf *out)
{
    size_t start = out->size;
    if (point == '\n' || point == '\r' || point == '\t')
        hl_buf_printf(out, "\\%c", point == '\n' ? 'n' : point == '\r' ? 'r' : 't');
    else if (point <= 0xff)
        hl_buf_printf(out, "\\x%02x", (unsigned)point);
    else
        hl_buf_printf(out, "\\u%04x", (unsigned)point);
    return out->size - start;
}

/* Moves what a reader sees as one character from `text` to `out`, and returns its width. */
static size_t move_cluster(hl_view *text, hl_buf *out)
{
    int32_t point;
    size_t size = decode(*text, &point);
    if (!size || needs_escape(point)) {
        size_t width = append_escape(size ? point : (unsigned char)text->data[0], out);
        *text = skip(*text, HL_MAX(size, 1));
        return width;
    }
    size_t width = (size_t)utf8proc_charwidth(point);
    int32_t state = 0;
    while (size < HL_MIN(text->size, MAX_CLUSTER_BYTES)) {
        int32_t next;
        size_t next_size = decode(skip(*text, size), &next);
        if (!next_size || needs_escape(next) || utf8proc_grapheme_break_stateful(point, next, &state))
            break;
        if (next == EMOJI_PRESENTATION || is_flag_letter(next))
            width = 2;
        point = next;
        size += next_size;
    }
    hl_buf_append(out, text->data, size);
    *text = skip(*text, size);
    return width;
}

size_t hl_printable_append(hl_view text, size_t max_width, hl_buf *out)
{
    size_t width = 0;
    size_t cut_size = out->size; /* The last place that leaves room for the ellipsis. */
    size_t cut_width = 0;
    while (text.size && width <= max_width) {
        if (width < max_width) {
            cut_size = out->size;
            cut_width = width;
        }
        width += move_cluster(&text, out);
    }
    if (width <= max_width)
        return width;
    out->size = cut_size;
    hl_buf_append_text(out, "…");
    return cut_width + 1;
}
