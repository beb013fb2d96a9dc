#include "output/grid.h"

#include "columns/value_text.h"
#include "output/grid_layout.h"
#include "output/json.h"
#include "output/printable.h"

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define PLAIN "\033[0m"

typedef struct grid {
    const hl_field *schema;
    const hl_destination *to;
    hl_grid_column *columns;
    size_t shown_columns;
    bool is_open;   /* A header has been drawn, and the bottom line has not. */
    bool has_grown; /* Some value is wider than the last layout knew. */
    bool has_cut;
    hl_json_scratch scratch;
    hl_buf value;
    hl_buf printable;
    hl_buf out;
} grid;

static bool is_number(hl_type type)
{
    return type == HL_TYPE_INT || type == HL_TYPE_LONG || type == HL_TYPE_FLOAT || type == HL_TYPE_DOUBLE ||
           type == HL_TYPE_DECIMAL;
}

/* 2023-04-01T17:01:00.250000Z reads better as 2023-04-01 17:01:00.250. */
static void shorten_time(hl_buf *text)
{
    char *separator = memchr(text->data, 'T', text->size);
    if (!separator)
        return;
    *separator = ' ';
    text->size -= text->data[text->size - 1] == 'Z';
    for (int i = 0; i < 2 && memcmp(text->data + text->size - 3, "000", 3) == 0; i++)
        text->size -= 3;
    text->size -= text->data[text->size - 1] == '.';
}

/* Borrowed until the next call. */
static hl_view cell_text(grid *self, const hl_batch *rows, size_t row, size_t index)
{
    const hl_column *column = &rows->children[index];
    const hl_field *field = &self->schema->children[index];
    if (hl_column_is_null(column, row))
        return hl_view_of("NULL");
    self->value.size = 0;
    if (column->type == HL_TYPE_FLOAT) { /* 177.6, where widening it would give 177.60000610351562. */
        hl_scalar value = hl_scalar_at(column, field, row);
        hl_print_as_java(&value, &self->value);
    } else {
        hl_json_append_bare(column, field, row, &self->scratch, &self->value);
    }
    if (column->type == HL_TYPE_TIMESTAMP || column->type == HL_TYPE_TIMESTAMP_NTZ)
        shorten_time(&self->value);
    return hl_buf_view(&self->value);
}

/* Leaves the text in `printable`, and returns its width. */
static size_t make_printable(grid *self, hl_view text, size_t max_width)
{
    self->printable.size = 0;
    return hl_printable_append(text, self->to->terminal_width ? max_width : SIZE_MAX, &self->printable);
}

static void measure(grid *self, const hl_batch *rows)
{
    for (size_t i = 0; i < self->schema->child_count; i++) {
        for (size_t row = 0; row < rows->length; row++) {
            size_t width = make_printable(self, cell_text(self, rows, row, i), self->to->terminal_width);
            self->has_grown |= width > self->columns[i].value_width;
            self->columns[i].value_width = HL_MAX(self->columns[i].value_width, width);
        }
    }
}

static void set_style(grid *self, const char *style)
{
    if (self->to->has_colour)
        hl_buf_append_text(&self->out, style);
}

static void draw_dim(grid *self, const char *text)
{
    set_style(self, DIM);
    hl_buf_append_text(&self->out, text);
    set_style(self, PLAIN);
}

static void draw_repeated(grid *self, const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hl_buf_append_text(&self->out, text);
}

static void draw_rule(grid *self, const char *left, const char *between, const char *right)
{
    set_style(self, DIM);
    for (size_t i = 0; i < self->shown_columns; i++) {
        hl_buf_append_text(&self->out, i ? between : left);
        draw_repeated(self, "─", self->columns[i].width + 2);
    }
    hl_buf_append_text(&self->out, right);
    set_style(self, PLAIN);
    hl_buf_append_byte(&self->out, '\n');
}

/* `style` may be NULL. The last cell ends its line. */
static void draw_cell(grid *self, size_t index, hl_view text, const char *style)
{
    size_t room = self->columns[index].width;
    size_t width = make_printable(self, text, room);
    size_t padding = room - HL_MIN(width, room);
    size_t before = is_number(self->schema->children[index].type) ? padding : 0;
    if (index == 0)
        draw_dim(self, "│");
    draw_repeated(self, " ", 1 + before);
    set_style(self, style ? style : "");
    hl_buf_append_view(&self->out, hl_buf_view(&self->printable));
    set_style(self, style ? PLAIN : "");
    draw_repeated(self, " ", 1 + padding - before);
    draw_dim(self, "│");
    if (index + 1 == self->shown_columns)
        hl_buf_append_byte(&self->out, '\n');
}

static void close_box(grid *self)
{
    if (self->is_open)
        draw_rule(self, "└", "┴", "┘");
    self->is_open = false;
}

/* Rows already drawn cannot be widened, so wider values start a new box. */
static void open_box(grid *self, bool has_rows)
{
    if (self->is_open && !self->has_grown)
        return;
    close_box(self);
    self->shown_columns = hl_grid_layout(self->columns, self->schema->child_count, self->to->terminal_width);
    draw_rule(self, "┌", "┬", "┐");
    for (size_t i = 0; i < self->shown_columns; i++) {
        draw_cell(self, i, hl_view_of(self->schema->children[i].name), BOLD);
        self->has_cut |= self->to->terminal_width && self->columns[i].value_width > self->columns[i].width;
    }
    if (has_rows)
        draw_rule(self, "├", "┼", "┤");
    self->is_open = true;
    self->has_grown = false;
}

static hl_status flush(grid *self, hl_error *err)
{
    hl_status status = self->to->output->write(self->to->output, hl_buf_view(&self->out), err);
    self->out.size = 0;
    return status;
}

static hl_status draw_rows(grid *self, const hl_batch *rows, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        for (size_t i = 0; i < self->shown_columns; i++)
            draw_cell(self, i, cell_text(self, rows, row, i), hl_column_is_null(&rows->children[i], row) ? DIM : NULL);
        if (self->out.size >= 64 * HL_KIB)
            status = flush(self, err);
    }
    return status;
}

static void append_count(size_t count, hl_buf *out)
{
    if (count >= 1000)
        append_count(count / 1000, out);
    hl_buf_printf(out, count >= 1000 ? ",%03zu" : "%zu", count % 1000);
}

static void draw_note(grid *self, hl_buf *note, size_t max_width)
{
    make_printable(self, hl_buf_view(note), max_width);
    draw_dim(self, hl_buf_text(&self->printable));
    hl_buf_append_byte(&self->out, '\n');
    note->size = 0;
}

static void draw_footer(grid *self, size_t total_rows, size_t shown_rows)
{
    hl_buf note = {0};
    append_count(total_rows, &note);
    hl_buf_append_text(&note, total_rows == 1 ? " row" : " rows");
    if (shown_rows < total_rows)
        hl_buf_printf(&note, ", %zu shown (--max-rows 0 shows all)", shown_rows);
    draw_note(self, &note, SIZE_MAX);

    size_t hidden = self->schema->child_count - self->shown_columns;
    if (hidden) {
        hl_buf_printf(&note, "No room for %zu more column%s: ", hidden, hidden == 1 ? "" : "s");
        hl_field rest = {.children = self->schema->children + self->shown_columns, .child_count = hidden};
        hl_schema_print_names(&rest, &note);
        draw_note(self, &note, self->to->terminal_width);
    }
    if (hidden || self->has_cut) {
        hl_buf_printf(&note, "%s--output jsonl shows everything", self->has_cut ? "Long values are cut at …; " : "");
        draw_note(self, &note, SIZE_MAX);
    }
    hl_buf_free(&note);
}

/* Replaces `tail` by the last `wanted` rows of itself followed by those of `more` from `start` on. */
static void keep_last(hl_batch *tail, const hl_batch *more, size_t start, size_t wanted)
{
    size_t from_more = HL_MIN(more->length - start, wanted);
    size_t from_tail = HL_MIN(tail->length, wanted - from_more);
    hl_batch kept = hl_column_make_like(tail);
    hl_column_append_range(&kept, tail, tail->length - from_tail, from_tail);
    hl_column_append_range(&kept, more, more->length - from_more, from_more);
    hl_column_free(tail);
    *tail = kept;
}

static hl_status draw_page(grid *self, const hl_batch *rows, hl_error *err)
{
    measure(self, rows);
    open_box(self, rows->length > 0);
    return draw_rows(self, rows, err);
}

static hl_status draw_all(grid *self, hl_stream_reader *rows, size_t max_rows, hl_error *err)
{
    size_t tail_rows = max_rows / 2;
    size_t head_rows = max_rows ? max_rows - tail_rows : SIZE_MAX;
    hl_batch page = hl_column_make(self->schema);
    hl_batch tail = hl_column_make(self->schema);
    hl_batch batch = {0};
    size_t total = 0;
    hl_status status = HL_OK;
    while (status == HL_OK && (status = hl_stream_reader_next(rows, &batch, err)) == HL_OK && batch.length) {
        size_t for_head = HL_MIN(batch.length, head_rows - HL_MIN(total, head_rows));
        hl_column_append_range(&page, &batch, 0, for_head);
        keep_last(&tail, &batch, for_head, tail_rows);
        total += batch.length;
        if (page.length >= HL_BATCH_ROWS || hl_column_bytes(&page) >= HL_BATCH_BYTES) {
            status = draw_page(self, &page, err);
            hl_column_truncate(&page, 0);
        }
    }
    size_t shown = HL_MIN(total, head_rows) + tail.length;
    if (status == HL_OK) {
        measure(self, &tail);
        status = draw_page(self, &page, err);
    }
    if (status == HL_OK) {
        for (size_t i = 0; shown < total && i < self->shown_columns; i++)
            draw_cell(self, i, hl_view_of("⋮"), DIM);
        status = draw_rows(self, &tail, err);
    }
    if (status == HL_OK) {
        close_box(self);
        draw_footer(self, total, shown);
        status = flush(self, err);
    }
    hl_column_free(&batch);
    hl_column_free(&tail);
    hl_column_free(&page);
    return status;
}

hl_status hl_grid_print(hl_stream_reader *rows, size_t max_rows, const hl_destination *to, hl_error *err)
{
    const hl_field *schema = &rows->schema;
    if (schema->child_count == 0)
        return hl_fail(err, HL_BAD_INPUT, "rows without columns cannot be drawn as a table");
    grid self = {.schema = schema, .to = to, .columns = hl_alloc(schema->child_count, sizeof(hl_grid_column))};
    for (size_t i = 0; i < schema->child_count; i++) {
        const hl_field *field = &schema->children[i];
        self.columns[i].name_width = make_printable(&self, hl_view_of(field->name), to->terminal_width);
        self.columns[i].is_text = hl_type_is_bytes(field->type) || hl_type_is_nested(field->type);
    }
    hl_status status = draw_all(&self, rows, max_rows, err);
    hl_buf_free(&self.out);
    hl_buf_free(&self.printable);
    hl_buf_free(&self.value);
    hl_json_scratch_free(&self.scratch);
    free(self.columns);
    return status;
}
