#include "output/json.h"
#include "output/lines.h"

/* What goes before each value, such as `,"fare":`, spelt once a batch instead of once a row. */
static hl_column make_labels(const hl_field *schema)
{
    hl_column labels = hl_column_of(HL_TYPE_STRING);
    for (size_t i = 0; i < schema->child_count; i++) {
        hl_buf_append_text(&labels.values, i ? "," : "");
        hl_json_append_string(hl_view_of(schema->children[i].name), &labels.values);
        hl_buf_append_byte(&labels.values, ':');
        hl_column_end_bytes(&labels);
    }
    return labels;
}

static void append_rows(const hl_field *schema, const hl_batch *rows, hl_buf *out)
{
    hl_column labels = make_labels(schema);
    hl_json_scratch scratch = {0};
    for (size_t row = 0; row < rows->length; row++) {
        hl_buf_append_byte(out, '{');
        for (size_t i = 0; i < schema->child_count; i++) {
            hl_buf_append_view(out, hl_column_view(&labels, i));
            hl_json_append_value(&rows->children[i], &schema->children[i], row, &scratch, out);
        }
        hl_buf_append_text(out, "}\n");
    }
    hl_json_scratch_free(&scratch);
    hl_column_free(&labels);
}

const hl_line_format hl_jsonl_format = {.append_rows = append_rows};
