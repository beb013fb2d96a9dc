/* RFC 4180 with a header, and lines that end in LF. A null is an empty field, and an empty string is "". */

#include "output/json.h"
#include "output/lines.h"

static void append_field(hl_view text, hl_buf *out)
{
    bool needs_quotes = text.size == 0;
    for (size_t i = 0; i < text.size; i++)
        needs_quotes |= text.data[i] == ',' || text.data[i] == '"' || text.data[i] == '\n' || text.data[i] == '\r';
    if (!needs_quotes) {
        hl_buf_append_view(out, text);
        return;
    }
    hl_buf_append_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            hl_buf_append_byte(out, '"');
        hl_buf_append_byte(out, text.data[i]);
    }
    hl_buf_append_byte(out, '"');
}

static void append_header(const hl_field *schema, hl_buf *out)
{
    for (size_t i = 0; i < schema->child_count; i++) {
        if (i)
            hl_buf_append_byte(out, ',');
        append_field(hl_view_of(schema->children[i].name), out);
    }
    hl_buf_append_byte(out, '\n');
}

static void append_rows(const hl_field *schema, const hl_batch *rows, hl_buf *out)
{
    hl_json_scratch scratch = {0};
    hl_buf value = {0};
    for (size_t row = 0; row < rows->length; row++) {
        for (size_t i = 0; i < schema->child_count; i++) {
            if (i)
                hl_buf_append_byte(out, ',');
            if (hl_column_is_null(&rows->children[i], row))
                continue;
            value.size = 0;
            hl_json_append_bare(&rows->children[i], &schema->children[i], row, &scratch, &value);
            append_field(hl_buf_view(&value), out);
        }
        hl_buf_append_byte(out, '\n');
    }
    hl_buf_free(&value);
    hl_json_scratch_free(&scratch);
}

const hl_line_format hl_csv_format = {append_header, append_rows};
