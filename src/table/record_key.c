#include "table/record_key.h"

#include <utf8proc.h>

#include "columns/value_text.h"

static bool is_empty_text(const hl_scalar *value)
{
    return value->type == HL_TYPE_STRING && value->bytes.size == 0;
}

bool hl_record_key_append(const hl_key_spelling *spelling, const hl_batch *rows, size_t row, hl_buf *out)
{
    size_t start = out->size;
    bool has_value = false;
    for (size_t i = 0; i < spelling->fields.count; i++) {
        const hl_field_path *field = &spelling->fields.items[i];
        hl_scalar value = hl_field_path_value(field, rows, row);
        if (i > 0)
            hl_buf_append_byte(out, ',');
        if (spelling->names_fields) {
            hl_buf_append_text(out, field->name);
            hl_buf_append_byte(out, ':');
        }
        if (value.is_null || is_empty_text(&value)) {
            hl_buf_append_text(out, value.is_null ? "__null__" : "__empty__");
        } else {
            hl_print_as_java(&value, out);
            has_value = true;
        }
    }
    if (!has_value)
        out->size = start;
    return has_value;
}

uint32_t hl_java_string_hash(hl_view text)
{
    const uint8_t *at = (const uint8_t *)text.data;
    uint32_t hash = 0;
    size_t done = 0;
    /* Four characters a step, as one multiplication at a time would be a chain of waits. */
    for (; done + 4 <= text.size && (at[done] | at[done + 1] | at[done + 2] | at[done + 3]) < 0x80; done += 4)
        hash = hash * (31 * 31 * 31 * 31) +
               (uint32_t)(at[done] * 29791 + at[done + 1] * 961 + at[done + 2] * 31 + at[done + 3]);
    while (done < text.size) {
        int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate(at + done, (utf8proc_ssize_t)(text.size - done), &point);
        uint32_t unit = size < 0 ? 0xfffd : (uint32_t)point;
        if (unit > 0xffff) {
            hash = 31 * hash + 0xd800 + ((unit - 0x10000) >> 10);
            unit = 0xdc00 + (unit & 0x3ff);
        }
        hash = 31 * hash + unit;
        done += size < 0 ? 1 : (size_t)size;
    }
    return hash;
}

bool hl_bucket_hash(const hl_field_paths *fields, bool names_fields, const hl_batch *rows, size_t row, hl_buf *scratch,
                    uint32_t *out)
{
    uint32_t hash = 1;
    for (size_t i = 0; i < fields->count; i++) {
        hl_scalar value = hl_field_path_value(&fields->items[i], rows, row);
        if (value.is_null || is_empty_text(&value))
            return false;
        hl_view text = value.bytes;
        if (value.type != HL_TYPE_STRING) {
            scratch->size = 0;
            hl_print_as_java(&value, scratch);
            text = hl_buf_view(scratch);
        }
        if (names_fields && (memchr(text.data, ',', text.size) || memchr(text.data, ':', text.size)))
            return false;
        hash = 31 * hash + hl_java_string_hash(text);
    }
    *out = hash & INT32_MAX;
    return true;
}
