/* The rows of a CSV file as cells of text, under the names of its header. */

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "base/log.h"
#include "sql/csv_rows.h"
#include "stream/load/csv_layout.h"
#include "stream/load/csv_text.h"

typedef struct csv_source {
    hl_file_source source;
    hl_load_file *file;
    int fd;
    hl_csv_layout layout;
    hl_answer *answer;
    hl_batch cut; /* As DuckDB gave them. */
    uint64_t rows_read;
    uint64_t bytes_read;
    uint64_t place; /* Of the next row. */
    HL_VEC(uint32_t) kept;
} csv_source;

/* Counts the lines that are not empty, up to `most` of them. *after_text says whether the byte before was in one. */
static uint64_t count_lines(hl_view text, uint64_t most, bool *after_text, size_t *end)
{
    uint64_t lines = 0;
    for (*end = 0; *end < text.size && lines < most; ++*end) {
        bool is_text = text.data[*end] != '\n' && text.data[*end] != '\r';
        lines += is_text && !*after_text;
        *after_text = is_text;
    }
    return lines;
}

uint64_t hl_csv_line_of(const hl_load_file *file, uint64_t place)
{
    hl_load_file again = *file;
    hl_error ignored; /* It was read a moment ago, and the place is near enough. */
    hl_input *input = NULL;
    if (hl_load_file_open_input(&again, &input, &ignored) != HL_OK)
        return place;
    hl_buf piece = {0};
    uint64_t breaks = 0;
    uint64_t left = place;
    bool after_text = false;
    for (uint64_t at = 0; left && at < input->size; at += piece.size) {
        size_t end;
        piece.size = 0;
        if (hl_input_append(input, at, HL_MIN(input->size - at, HL_MIB), &piece, &ignored) != HL_OK)
            break;
        left -= count_lines(hl_buf_view(&piece), left, &after_text, &end);
        for (size_t i = 0; i < end; i++)
            breaks += piece.data[i] == '\n';
    }
    hl_buf_free(&piece);
    hl_input_close(input);
    return HL_MAX(breaks + 1, place);
}

static bool has_line_breaks(const hl_batch *rows)
{
    for (size_t i = 0; i < rows->child_count; i++)
        if (rows->children[i].values.size && memchr(rows->children[i].values.data, '\n', rows->children[i].values.size))
            return true;
    return false;
}

static uint64_t lines_within(const hl_batch *rows, size_t row)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < rows->child_count; i++) {
        bool after_text = true; /* The opening quote. */
        size_t end;
        lines += count_lines(hl_csv_cell(rows, row, i), UINT64_MAX, &after_text, &end);
        lines += !after_text; /* The closing one. */
    }
    return lines;
}

static bool is_blank_from(const hl_batch *rows, size_t row, size_t column)
{
    for (; column < rows->child_count; column++)
        if (hl_view_trim(hl_csv_cell(rows, row, column)).size)
            return false;
    return true;
}

/* A spreadsheet's row of sums cannot be told from a record for sure, so it is kept, but not in silence. */
static void warn_of_total(csv_source *self, size_t row, uint64_t place)
{
    hl_view label = hl_csv_cell(&self->cut, row, 0);
    bool is_total = (label.size == strlen("total") && strncasecmp(label.data, "total", label.size) == 0) ||
                    hl_view_equal(label, hl_view_of("合计"));
    if (is_total && !self->file->has_total_row) {
        self->file->has_total_row = true;
        hl_log(HL_LOG_WARNING, "%s: line %" PRIu64 " looks like a row of totals, and is read as a record",
               self->file->name, hl_csv_line_of(self->file, place));
    }
}

static hl_status choose_rows(csv_source *self, hl_file_chunk *chunk, hl_error *err)
{
    const hl_batch *rows = &self->cut;
    size_t width = self->layout.width;
    bool has_breaks = has_line_breaks(rows);
    self->kept.count = 0;
    for (uint32_t row = 0; row < rows->length; row++) {
        uint64_t place = self->place;
        self->place += 1 + (has_breaks ? lines_within(rows, row) : 0);
        if (self->rows_read++ < self->layout.skipped_rows || is_blank_from(rows, row, 0))
            continue;
        size_t cells = hl_csv_row_width(rows, row);
        if (cells < width || (cells > width && !is_blank_from(rows, row, width)))
            return hl_fail(err, HL_BAD_INPUT, "line %" PRIu64 ": expected %zu cells separated by '%s', but found %zu",
                           hl_csv_line_of(self->file, place), width, self->layout.delimiter, cells);
        warn_of_total(self, row, place);
        hl_vec_push(&self->kept, row);
        hl_vec_push(&chunk->places, place);
    }
    return HL_OK;
}

static void copy_cells(const csv_source *self, size_t column, hl_column *out)
{
    if (!self->layout.is_spaced || !column) {
        hl_column_append_rows(out, &self->cut.children[column], self->kept.items, self->kept.count);
        return;
    }
    for (size_t i = 0; i < self->kept.count; i++) {
        hl_view cell = hl_csv_cell(&self->cut, self->kept.items[i], column);
        size_t space = cell.size && *cell.data == ' ';
        hl_column_append_view(out, hl_view_at(cell.data + space, cell.size - space));
    }
}

static hl_status next(hl_file_source *source, hl_file_chunk *chunk, hl_error *err)
{
    csv_source *self = (csv_source *)source;
    do {
        hl_status status = hl_csv_rows_next(self->answer, &self->cut, err);
        if (status == HL_OK)
            status = choose_rows(self, chunk, err);
        if (status != HL_OK)
            return status;
    } while (self->cut.length && !self->kept.count);

    hl_column_free(&chunk->rows);
    chunk->rows = hl_column_make(&self->file->schema);
    chunk->rows.length = self->kept.count;
    for (size_t i = 0; self->kept.count && i < self->layout.width; i++) {
        hl_column *cells = &chunk->rows.children[i];
        copy_cells(self, i, cells);
        self->bytes_read += cells->values.size + cells->length;
    }
    chunk->records =
        (hl_records){.count = self->kept.count, .rows = &chunk->rows, .schema = &self->file->schema, .are_cells = true};
    source->fraction_read = (double)self->bytes_read / (double)HL_MAX(self->file->size, 1);
    return HL_OK;
}

static void free_source(hl_file_source *source)
{
    csv_source *self = (csv_source *)source;
    hl_column_free(&self->cut);
    hl_answer_free(self->answer);
    if (self->fd >= 0)
        close(self->fd);
    hl_field_free(&self->layout.schema);
    hl_vec_free(&self->kept);
    free(self);
}

hl_status hl_csv_source_open(hl_load_file *file, hl_source_settings *settings, hl_file_source **out, hl_error *err)
{
    csv_source *self = hl_new(csv_source);
    *self = (csv_source){.source = {next, free_source}, .file = file, .fd = -1, .place = 1};
    *out = &self->source;
    hl_status status = hl_csv_make_plain(file, hl_options_get(settings->options, "encoding"), err);
    /* DuckDB holds 2,048 rows at once, however long they are. Only very long ones come near this limit. */
    if (status == HL_OK && !settings->engine)
        status = hl_engine_open(hl_runtime_share(settings->runtime, HL_SHARE_SQL), 1, &settings->engine, err);
    if (status == HL_OK)
        status = hl_load_file_open(file, &self->fd, err);
    if (status == HL_OK)
        status = hl_csv_layout_find(file, self->fd, settings, &self->layout, err);
    if (status != HL_OK)
        return status;
    hl_field_free(&file->schema);
    file->schema = hl_field_copy(&self->layout.schema);
    return hl_csv_rows_open(settings->engine, self->fd, self->layout.delimiter, self->layout.most_cells, 0,
                            &self->answer, err);
}
