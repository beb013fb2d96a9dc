/* Walks two tables' sorted rows side by side. Equal rows cancel one for one, so a repeated row is a difference. */

#include "services/diff.h"

#include "columns/batch_stream.h"
#include "columns/result.h"
#include "output/json.h"
#include "services/diff_lines.h"

static const hl_result_column columns[] = {{"difference", HL_TYPE_STRING},
                                           {"key", HL_TYPE_STRING},
                                           {"columns", HL_TYPE_STRING},
                                           {"a", HL_TYPE_STRING},
                                           {"b", HL_TYPE_STRING}};

typedef struct cursor {
    hl_batch batch;
    size_t row;
    bool has_ended;
} cursor;

typedef struct comparison {
    hl_diff_lines lines;
    cursor cursors[2];
    hl_buf waiting; /* A row without an equal, which the next such row may turn out to be a change of. */
    size_t waiting_side;
    hl_buf cell;
    hl_diff_summary *summary;
} comparison;

/* Empty at the end, as no row's text is. */
static hl_status peek(comparison *self, size_t side, hl_view *out, hl_error *err)
{
    cursor *at = &self->cursors[side];
    hl_status status = HL_OK;
    if (at->row == at->batch.length && !at->has_ended) {
        status = hl_sorter_next(self->lines.sorted[side], SIZE_MAX, &at->batch, err);
        at->row = 0;
        at->has_ended = status != HL_OK || !at->batch.length;
    }
    *out = at->has_ended ? hl_view_of("") : hl_column_view(&at->batch.children[0], at->row);
    return status;
}

static hl_view take_part(hl_view *line)
{
    const char *end = memchr(line->data, '\n', line->size);
    HL_ASSERT(end);
    hl_view part = hl_view_at(line->data, (size_t)(end - line->data));
    *line = hl_view_at(end + 1, line->size - part.size - 1);
    return part;
}

static hl_view key_of(hl_view line)
{
    return take_part(&line);
}

/* An empty cell is null. */
static void add_cell(comparison *self, hl_result *out)
{
    hl_result_add_text(out, self->cell.size ? hl_buf_text(&self->cell) : NULL);
    self->cell.size = 0;
}

static void append_changed_names(const hl_names *names, hl_view a, hl_view b, hl_buf *out)
{
    take_part(&a);
    take_part(&b);
    for (size_t i = 0; i < names->count; i++)
        if (!hl_view_equal(take_part(&a), take_part(&b)))
            hl_buf_printf(out, "%s%s", out->size ? "," : "", names->items[i]);
}

static void append_object(const hl_names *names, hl_view line, hl_buf *out)
{
    take_part(&line);
    hl_buf_append_byte(out, '{');
    for (size_t i = 0; i < names->count; i++) {
        hl_buf_append_text(out, i ? "," : "");
        hl_json_append_string(hl_view_of(names->items[i]), out);
        hl_buf_append_byte(out, ':');
        hl_buf_append_view(out, take_part(&line));
    }
    hl_buf_append_byte(out, '}');
}

/* Reports the waiting row; `other` is what it is changed to or from, or else empty. */
static void report(comparison *self, hl_view other, hl_result *out)
{
    hl_view rows[2] = {other, other};
    rows[self->waiting_side] = hl_buf_view(&self->waiting);
    self->summary->changed += other.size > 0;
    self->summary->only_a += !rows[1].size;
    self->summary->only_b += !rows[0].size;

    hl_result_add_text(out, other.size ? "changed" : self->waiting_side ? "only_b" : "only_a");
    hl_buf_append_view(&self->cell, key_of(hl_buf_view(&self->waiting)));
    add_cell(self, out);
    if (other.size)
        append_changed_names(&self->lines.columns, rows[0], rows[1], &self->cell);
    add_cell(self, out);
    for (size_t side = 0; side < 2; side++) {
        if (rows[side].size)
            append_object(&self->lines.columns, rows[side], &self->cell);
        add_cell(self, out);
    }
    self->waiting.size = 0;
}

static void note_unequal(comparison *self, size_t side, hl_view line, hl_result *out)
{
    hl_view key = key_of(line);
    if (self->waiting.size && side != self->waiting_side && key.size &&
        hl_view_equal(key, key_of(hl_buf_view(&self->waiting)))) {
        report(self, line, out);
        return;
    }
    if (self->waiting.size)
        report(self, (hl_view){0}, out);
    hl_buf_append_view(&self->waiting, line);
    self->waiting_side = side;
}

static hl_status fill(comparison *self, hl_result *out, hl_error *err)
{
    while (!out->rows.length || (out->rows.length < HL_BATCH_ROWS && hl_column_bytes(&out->rows) < HL_MIB)) {
        hl_view a;
        hl_view b;
        hl_status status = peek(self, 0, &a, err);
        if (status == HL_OK)
            status = peek(self, 1, &b, err);
        if (status != HL_OK)
            return status;
        if (!a.size && !b.size) {
            if (self->waiting.size)
                report(self, (hl_view){0}, out);
            break;
        }
        int order = !a.size ? 1 : !b.size ? -1 : hl_view_compare(a, b);
        if (order)
            note_unequal(self, order > 0, order > 0 ? b : a, out);
        self->summary->same += order == 0;
        self->cursors[0].row += order <= 0;
        self->cursors[1].row += order >= 0;
    }
    return HL_OK;
}

static hl_status next_differences(void *context, hl_batch *out, hl_error *err)
{
    hl_result found = hl_result_make(columns, HL_COUNT(columns));
    hl_status status = fill(context, &found, err);
    if (status == HL_OK && found.rows.length) {
        *out = found.rows;
        found.rows = (hl_batch){0};
    }
    hl_result_free(&found);
    return status;
}

static void free_comparison(void *context)
{
    comparison *self = context;
    hl_column_free(&self->cursors[0].batch);
    hl_column_free(&self->cursors[1].batch);
    hl_diff_lines_free(&self->lines);
    hl_buf_free(&self->waiting);
    hl_buf_free(&self->cell);
    free(self);
}

hl_status hl_diff_open(const char *const locations[2], const hl_options *options, struct ArrowArrayStream *out,
                       hl_diff_summary *summary, hl_error *err)
{
    *out = (struct ArrowArrayStream){0};
    *summary = (hl_diff_summary){0};
    comparison *self = hl_new(comparison);
    self->summary = summary;
    hl_status status = hl_diff_lines_read(locations, options, &self->lines, err);
    if (status != HL_OK) {
        free_comparison(self);
        return status;
    }
    hl_result empty = hl_result_make(columns, HL_COUNT(columns));
    hl_stream_export(&empty.schema, (hl_batch_source){self, next_differences, free_comparison}, out);
    hl_result_free(&empty);
    return HL_OK;
}
