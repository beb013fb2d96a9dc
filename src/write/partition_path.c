#include "write/partition_path.h"

#include <strings.h>

#include "columns/value_text.h"

#define DEFAULT_PARTITION "__HIVE_DEFAULT_PARTITION__"

enum {
    MAX_FOLDER_NAME = 255, /* On every common file system. */
    MAX_PATH = 768,        /* Leaves room for the table's path and a file's name in an object store's 1,024 bytes. */
};

/* The field's value as text, before any escaping; false if it should be a time and is none. */
static bool append_value(const hl_partition_spelling *spelling, size_t field, const hl_scalar *value, hl_buf *out)
{
    if (spelling->is_time.items[field])
        return hl_time_partition_append(spelling->time_format, value, out);
    if (!value->is_null)
        hl_print_as_java(value, out);
    return true;
}

void hl_partition_append_identity(const hl_partition_spelling *spelling, const hl_batch *rows, size_t row, hl_buf *out)
{
    for (size_t i = 0; i < spelling->fields.count; i++) {
        hl_scalar value = hl_field_path_value(&spelling->fields.items[i], rows, row);
        bool is_good = append_value(spelling, i, &value, out);
        hl_buf_append_byte(out, is_good ? 0xff : 0xfe); /* Neither occurs in UTF-8. */
    }
}

/* Hive's escaping, which is not that of URLs. */
static void append_escaped(hl_view text, hl_buf *out)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < 0x20 || byte == 0x7f || strchr("\"#%'*/:=?\\{[]^", byte))
            hl_buf_printf(out, "%%%02X", byte);
        else
            hl_buf_append_byte(out, byte);
    }
}

/* Why these folders, one inside the other, cannot be made; NULL if they can. */
static const char *find_fault(hl_view folders)
{
    for (size_t i = 0; i < folders.size; i++)
        if ((unsigned char)folders.data[i] < 0x20)
            return "it holds a control character (--url-encode allows that)";
    for (size_t start = 0; start <= folders.size;) {
        const char *slash = memchr(folders.data + start, '/', folders.size - start);
        hl_view name =
            hl_view_at(folders.data + start, (slash ? (size_t)(slash - folders.data) : folders.size) - start);
        if (name.size == 0)
            return "a slash leads, trails or is doubled (--url-encode allows that)";
        if (hl_view_equal(name, hl_view_of(".")) || hl_view_equal(name, hl_view_of("..")))
            return "it would lead to another folder";
        if (name.size >= strlen(".hoodie") && strncasecmp(name.data, ".hoodie", strlen(".hoodie")) == 0)
            return "Hudi keeps that name for itself";
        if (name.size > MAX_FOLDER_NAME)
            return "it is longer than 255 bytes";
        start += name.size + 1;
    }
    return NULL;
}

static hl_status append_field(const hl_partition_spelling *spelling, size_t index, const hl_scalar *value, hl_buf *text,
                              hl_buf *out, hl_error *err)
{
    const char *field = spelling->fields.items[index].name;
    text->size = 0;
    if (!append_value(spelling, index, value, text)) {
        hl_print_as_java(value, text);
        return hl_fail(err, HL_BAD_INPUT,
                       "partition field %s: '%.*s' is not a time in the unit or format that the "
                       "hoodie.keygen.timebased options give",
                       field, HL_VIEW_ARGS(hl_buf_view(text)));
    }
    size_t start = out->size;
    if (spelling->is_hive_style)
        hl_buf_printf(out, "%s=", field);
    if (text->size == 0)
        hl_buf_append_text(out, DEFAULT_PARTITION);
    else if (spelling->is_url_encoded)
        append_escaped(hl_buf_view(text), out);
    else
        hl_buf_append_view(out, hl_buf_view(text));

    const char *fault = find_fault(hl_view_at(out->data + start, out->size - start));
    if (!fault && out->size > MAX_PATH)
        fault = "the whole path is longer than 768 bytes";
    if (fault)
        return hl_fail(err, HL_BAD_INPUT, "partition field %s: '%.*s' cannot name a folder: %s", field,
                       HL_VIEW_ARGS(hl_buf_view(text)), fault);
    return HL_OK;
}

hl_status hl_partition_append_path(const hl_partition_spelling *spelling, const hl_batch *rows, size_t row, hl_buf *out,
                                   hl_error *err)
{
    hl_buf text = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < spelling->fields.count; i++) {
        hl_scalar value = hl_field_path_value(&spelling->fields.items[i], rows, row);
        if (i > 0)
            hl_buf_append_byte(out, '/');
        status = append_field(spelling, i, &value, &text, out, err);
    }
    hl_buf_free(&text);
    return status;
}
