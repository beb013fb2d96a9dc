#include "output/json.h"

#include <math.h>

#include "columns/value_text.h"

static const char hex_digits[] = "0123456789abcdef";

/* One entry of a map. */
typedef struct hl_json_entry {
    size_t key_start; /* In the scratch's `keys`. */
    size_t key_size;
    size_t row;
} hl_json_entry;

void hl_json_scratch_free(hl_json_scratch *scratch)
{
    hl_vec_free(&scratch->entries);
    hl_buf_free(&scratch->keys);
}

static inline bool needs_escape(unsigned char byte)
{
    return byte < 0x20 || byte == '"' || byte == '\\';
}

/* The same for eight bytes at once: subtracting borrows into a byte's top bit only if the byte was smaller. */
static inline bool any_needs_escape(uint64_t bytes)
{
    const uint64_t each = 0x0101010101010101;
    uint64_t borrows = (bytes - each * 0x20) | ((bytes ^ (each * '"')) - each) | ((bytes ^ (each * '\\')) - each);
    return (borrows & ~bytes & (each * 0x80)) != 0;
}

/* Copies `text` up to its first byte that needs an escape, and returns how far it came. */
static inline size_t copy_plain(hl_view text, char *out)
{
    size_t done = 0;
    for (uint64_t bytes; done + sizeof bytes <= text.size; done += sizeof bytes) {
        memcpy(&bytes, text.data + done, sizeof bytes);
        if (any_needs_escape(bytes))
            break;
        memcpy(out + done, &bytes, sizeof bytes);
    }
    for (; done < text.size && !needs_escape((unsigned char)text.data[done]); done++)
        out[done] = text.data[done];
    return done;
}

static void append_escape(unsigned char byte, hl_buf *out)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    if (letters[byte])
        hl_buf_append(out, (char[]){'\\', letters[byte]}, 2);
    else
        hl_buf_append(out, (char[]){'\\', 'u', '0', '0', hex_digits[byte >> 4], hex_digits[byte & 15]}, 6);
}

void hl_json_append_string(hl_view text, hl_buf *out)
{
    hl_buf_append_byte(out, '"');
    for (;;) {
        size_t plain = copy_plain(text, hl_buf_reserve(out, text.size));
        out->size += plain;
        if (plain == text.size)
            break;
        append_escape((unsigned char)text.data[plain], out);
        text = hl_view_at(text.data + plain + 1, text.size - plain - 1);
    }
    hl_buf_append_byte(out, '"');
}

static void append_hex(hl_view bytes, hl_buf *out)
{
    char *at = hl_buf_extend(out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        *at++ = hex_digits[(unsigned char)bytes.data[i] >> 4];
        *at++ = hex_digits[(unsigned char)bytes.data[i] & 15];
    }
}

static void append_struct(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                          hl_buf *out)
{
    hl_buf_append_byte(out, '{');
    for (size_t i = 0; i < field->child_count; i++) {
        if (i)
            hl_buf_append_byte(out, ',');
        hl_json_append_string(hl_view_of(field->children[i].name), out);
        hl_buf_append_byte(out, ':');
        hl_json_append_value(&column->children[i], &field->children[i], row, scratch, out);
    }
    hl_buf_append_byte(out, '}');
}

static void append_array(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                         hl_buf *out)
{
    size_t start = hl_column_offset(column, row);
    size_t end = hl_column_offset(column, row + 1);
    hl_buf_append_byte(out, '[');
    for (size_t i = start; i < end; i++) {
        if (i > start)
            hl_buf_append_byte(out, ',');
        hl_json_append_value(&column->children[0], &field->children[0], i, scratch, out);
    }
    hl_buf_append_byte(out, ']');
}

static hl_view key_of(const hl_json_entry *entry, const hl_buf *keys)
{
    return hl_view_at(keys->data + entry->key_start, entry->key_size);
}

static int compare_entries(const void *left, const void *right, void *keys)
{
    const hl_json_entry *a = left;
    const hl_json_entry *b = right;
    int order = hl_view_compare(key_of(a, keys), key_of(b, keys));
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* The scratch is used as a stack, because keys and values may hold maps of their own. */
static void append_map(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                       hl_buf *out)
{
    const hl_column *parts = column->children[0].children;
    const hl_field *part_fields = field->children[0].children;
    size_t first = scratch->entries.count;
    size_t keys_size = scratch->keys.size;
    for (size_t i = hl_column_offset(column, row); i < hl_column_offset(column, row + 1); i++) {
        size_t mark = out->size;
        hl_json_append_bare(&parts[0], &part_fields[0], i, scratch, out);
        hl_json_entry entry = {scratch->keys.size, out->size - mark, i};
        memcpy(hl_buf_extend(&scratch->keys, entry.key_size), hl_buf_text(out) + mark, entry.key_size);
        out->size = mark;
        hl_vec_push(&scratch->entries, entry);
    }
    size_t end = scratch->entries.count;
    if (end - first > 1)
        qsort_r(scratch->entries.items + first, end - first, sizeof(hl_json_entry), compare_entries, &scratch->keys);

    hl_buf_append_byte(out, '{');
    for (size_t i = first; i < end; i++) {
        if (i > first)
            hl_buf_append_byte(out, ',');
        hl_json_append_string(key_of(&scratch->entries.items[i], &scratch->keys), out);
        hl_buf_append_byte(out, ':');
        hl_json_append_value(&parts[1], &part_fields[1], scratch->entries.items[i].row, scratch, out);
    }
    hl_buf_append_byte(out, '}');
    scratch->entries.count = first;
    scratch->keys.size = keys_size;
}

/* SQL's infinite dates and times are the largest values of their types. */
static bool append_if_infinite(int64_t value, int64_t largest, hl_buf *out)
{
    if (value != largest && value != -largest)
        return false;
    hl_buf_append_text(out, value < 0 ? "-infinity" : "infinity");
    return true;
}

static double real_at(const hl_column *column, size_t row)
{
    return column->type == HL_TYPE_FLOAT ? hl_column_float(column, row) : hl_column_double(column, row);
}

void hl_json_append_bare(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                         hl_buf *out)
{
    switch (column->type) {
    case HL_TYPE_BOOLEAN:
        hl_buf_append_text(out, hl_column_boolean(column, row) ? "true" : "false");
        break;
    case HL_TYPE_INT:
        hl_print_integer(hl_column_int32(column, row), out);
        break;
    case HL_TYPE_LONG:
        hl_print_integer(hl_column_int64(column, row), out);
        break;
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        hl_print_double(real_at(column, row), out);
        break;
    case HL_TYPE_DECIMAL:
        hl_print_decimal(hl_column_decimal(column, row), field->scale, out);
        break;
    case HL_TYPE_DATE:
        if (!append_if_infinite(hl_column_int32(column, row), INT32_MAX, out))
            hl_print_date(hl_column_int32(column, row), out);
        break;
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        if (append_if_infinite(hl_column_int64(column, row), INT64_MAX, out))
            break;
        hl_print_timestamp(hl_column_int64(column, row), out);
        if (column->type == HL_TYPE_TIMESTAMP)
            hl_buf_append_byte(out, 'Z');
        break;
    case HL_TYPE_STRING:
        hl_buf_append_view(out, hl_column_view(column, row));
        break;
    case HL_TYPE_BINARY:
        append_hex(hl_column_view(column, row), out);
        break;
    case HL_TYPE_STRUCT:
        append_struct(column, field, row, scratch, out);
        break;
    case HL_TYPE_ARRAY:
        append_array(column, field, row, scratch, out);
        break;
    case HL_TYPE_MAP:
        append_map(column, field, row, scratch, out);
        break;
    }
}

static bool is_quoted(const hl_column *column, const hl_field *field, size_t row)
{
    switch (column->type) {
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        return !isfinite(real_at(column, row)); /* JSON has no such numbers; Spark quotes them too. */
    case HL_TYPE_DECIMAL:
        return !field->is_integer;
    case HL_TYPE_DATE:
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
    case HL_TYPE_BINARY:
        return true;
    default:
        return false;
    }
}

void hl_json_append_value(const hl_column *column, const hl_field *field, size_t row, hl_json_scratch *scratch,
                          hl_buf *out)
{
    if (hl_column_is_null(column, row)) {
        hl_buf_append_text(out, "null");
    } else if (column->type == HL_TYPE_STRING) {
        hl_json_append_string(hl_column_view(column, row), out);
    } else if (is_quoted(column, field, row)) {
        hl_buf_append_byte(out, '"');
        hl_json_append_bare(column, field, row, scratch, out);
        hl_buf_append_byte(out, '"');
    } else {
        hl_json_append_bare(column, field, row, scratch, out);
    }
}
