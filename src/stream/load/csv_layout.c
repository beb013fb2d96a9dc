#include "stream/load/csv_layout.h"

#include <ctype.h>

#include "base/log.h"
#include "base/options.h"
#include "decode/utf8.h"
#include "sql/csv_rows.h"

#define HEAD_BYTES (256 * HL_KIB)

enum {
    SAMPLE_ROWS = 100,
    SPARE_CELLS = 4,
};

/* The first rows as one delimiter cuts them. */
typedef struct sample {
    const char *delimiter;
    hl_batch rows;
    size_t most_cells;
    size_t usual_width;
    size_t score;
    size_t header;      /* The row. */
    size_t known_count; /* Of its headings. */
} sample;

static size_t filled_cells(const hl_batch *rows, size_t row)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->child_count; i++)
        count += hl_view_trim(hl_csv_cell(rows, row, i)).size > 0;
    return count;
}

/* Without case, spaces, hyphens and underscores, `Trip ID` is `trip_id`. */
static bool is_alike(hl_view header, const char *name)
{
    for (size_t at = 0;; at++, name++) {
        while (at < header.size && strchr(" _-", header.data[at]))
            at++;
        name += strspn(name, " _-");
        if (at == header.size || !*name)
            return at == header.size && !*name;
        if (tolower((unsigned char)header.data[at]) != tolower((unsigned char)*name))
            return false;
    }
}

static const char *column_for(hl_view header, const hl_names *columns)
{
    const char *exact = NULL;
    const char *alike = NULL;
    hl_buf respelt = {0};
    hl_respell_name(header, &respelt);
    for (size_t i = 0; header.size && !exact && i < columns->count; i++) {
        hl_view name = hl_view_of(columns->items[i]);
        if (hl_view_equal(header, name) || hl_view_equal(hl_buf_view(&respelt), name))
            exact = name.data;
        else if (!alike && is_alike(header, name.data))
            alike = name.data;
    }
    hl_buf_free(&respelt);
    return exact ? exact : alike;
}

static hl_view header_cell(const hl_batch *rows, size_t row, size_t column)
{
    return hl_view_trim(hl_without_byte_order_mark(hl_csv_cell(rows, row, column)));
}

/* Where known headings do not settle it, the right delimiter gives the most rows of one width. */
static void judge(sample *self)
{
    size_t *rows_of_width = hl_alloc(self->rows.child_count + 1, sizeof(size_t));
    for (size_t row = 0; row < self->rows.length; row++)
        rows_of_width[hl_csv_row_width(&self->rows, row)] += filled_cells(&self->rows, row) > 0;
    for (size_t width = 1; width <= self->rows.child_count; width++)
        if (rows_of_width[width] && rows_of_width[width] >= rows_of_width[self->usual_width])
            self->usual_width = width;
    self->score =
        self->usual_width > 1 ? rows_of_width[self->usual_width] * (HL_MAX_FIELDS + 1) + self->usual_width : 0;
    free(rows_of_width);
}

/* The first row that names the most known columns; failing that, the first that is as full as a row of data. */
static size_t find_header(const sample *self, const hl_names *columns, size_t *known_count)
{
    const hl_batch *rows = &self->rows;
    size_t header = 0;
    size_t fullest = 0;
    *known_count = 0;
    for (size_t row = 0; row < rows->length; row++) {
        size_t known = 0;
        for (size_t i = 0; i < rows->child_count; i++)
            known += column_for(header_cell(rows, row, i), columns) != NULL;
        if (known > *known_count) {
            *known_count = known;
            header = row;
        }
        fullest = HL_MAX(fullest, filled_cells(rows, row));
        /* Rows of data may hold anything, names of columns too. */
        if (known && known == *known_count && filled_cells(rows, row) >= self->usual_width)
            break;
    }
    while (!*known_count && header + 1 < rows->length &&
           filled_cells(rows, header) * 2 <= HL_MIN(fullest, self->usual_width))
        header++;
    return header;
}

static size_t most_cells_in(hl_view head, char delimiter)
{
    size_t most = 1;
    size_t cells = 1;
    bool is_quoted = false;
    for (size_t i = 0; i < head.size; i++) {
        is_quoted ^= head.data[i] == '"';
        bool ends_line = !is_quoted && (head.data[i] == '\n' || head.data[i] == '\r');
        cells = ends_line ? 1 : cells + (head.data[i] == delimiter);
        most = HL_MAX(most, cells);
    }
    return most;
}

static hl_status take_sample(hl_engine *engine, int fd, sample *self, hl_error *err)
{
    hl_answer *answer = NULL;
    hl_status status = hl_csv_rows_open(engine, fd, self->delimiter, self->most_cells, SAMPLE_ROWS, &answer, err);
    if (status == HL_OK)
        status = hl_csv_rows_next(answer, &self->rows, err);
    hl_answer_free(answer);
    judge(self);
    return status;
}

static hl_status choose_delimiter(const hl_load_file *file, int fd, hl_view head, const hl_source_settings *settings,
                                  sample *best, hl_error *err)
{
    const char *given = hl_options_get(settings->options, "delimiter");
    const char *choices[] = {",", ";", "\t", "|"};
    if (given && (!*given || strlen(given) > 4 || strpbrk(given, "\"\r\n")))
        return hl_fail(err, HL_BAD_OPTION, "--delimiter must be a character other than a quote or a line break");
    if (given || file->format == HL_FILE_TSV)
        choices[0] = given && strcmp(given, "\\t") != 0 ? given : "\t";
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < (given || file->format == HL_FILE_TSV ? 1 : HL_COUNT(choices)); i++) {
        size_t cells = most_cells_in(head, *choices[i]);
        if (i && cells == 1)
            continue;
        sample trial = {.delimiter = choices[i], .most_cells = HL_MIN(cells, HL_MAX_FIELDS) + SPARE_CELLS};
        status = take_sample(settings->engine, fd, &trial, err);
        trial.header = find_header(&trial, &settings->columns, &trial.known_count);
        bool is_better = !i || (trial.known_count == best->known_count ? trial.score > best->score
                                                                       : trial.known_count > best->known_count);
        hl_column_free(is_better ? &best->rows : &trial.rows);
        if (is_better)
            *best = trial;
    }
    return status;
}

static bool has_space_after_delimiters(const hl_batch *rows, size_t header, size_t width)
{
    bool is_so_in_data = false;
    for (size_t i = 1; i < width && header + 1 < rows->length; i++) {
        hl_view heading = hl_csv_cell(rows, header, i);
        hl_view cell = hl_csv_cell(rows, header + 1, i);
        if (!heading.size || *heading.data != ' ')
            return false;
        is_so_in_data |= cell.size && *cell.data == ' ';
    }
    return is_so_in_data;
}

static bool has_heading(const hl_batch *rows, size_t header, const char *name)
{
    for (size_t i = 0; i < rows->child_count; i++)
        if (hl_view_equal(header_cell(rows, header, i), hl_view_of(name)))
            return true;
    return false;
}

static hl_status name_columns(const sample *self, size_t header, hl_names *columns, hl_csv_layout *out, hl_error *err)
{
    out->skipped_rows = header + 1;
    out->width = hl_csv_row_width(&self->rows, header);
    while (out->width && !header_cell(&self->rows, header, out->width - 1).size)
        out->width--;
    if (out->width > HL_MAX_FIELDS)
        return hl_fail(err, HL_BAD_INPUT, "the header has more than %d columns", HL_MAX_FIELDS);
    out->is_spaced = has_space_after_delimiters(&self->rows, header, out->width);
    for (size_t i = 0; i < out->width; i++) {
        hl_view cell = header_cell(&self->rows, header, i);
        const char *known = column_for(cell, columns);
        if (known && !hl_view_equal(cell, hl_view_of(known)) && has_heading(&self->rows, header, known))
            known = NULL;
        /* A column without a heading is called as Spark calls it. */
        char *name = cell.size ? hl_text_of_view(known ? hl_view_of(known) : cell) : hl_format("_c%zu", i);
        bool is_repeated = hl_field_child(&out->schema, name);
        hl_field_add(&out->schema, hl_field_make(name, HL_TYPE_STRING));
        free(name);
        if (is_repeated)
            return hl_fail(err, HL_BAD_INPUT, "the header names column %s twice", out->schema.children[i].name);
    }
    for (size_t i = 0; i < out->width; i++)
        if (!hl_names_contain(columns, out->schema.children[i].name))
            hl_names_add(columns, out->schema.children[i].name);
    return HL_OK;
}

static hl_status read_header(const hl_load_file *file, const sample *self, hl_source_settings *settings,
                             hl_csv_layout *out, hl_error *err)
{
    size_t header = self->header;
    if (!self->known_count && settings->has_schema) {
        char *names = hl_names_join(&settings->columns, ", ");
        hl_error_set(err, HL_BAD_INPUT, "no header names any of the columns %.500s; if it has none, give --no-header",
                     names);
        free(names);
        return HL_BAD_INPUT;
    }
    size_t titles = 0;
    for (size_t row = 0; row < header; row++)
        titles += filled_cells(&self->rows, row) > 0;
    if (titles && !file->schema.name)
        hl_log(HL_LOG_INFO, "%s: passing over %zu %s above the header", file->name, titles,
               titles == 1 ? "row" : "rows");
    return name_columns(self, header, &settings->columns, out, err);
}

static hl_status take_schema_order(const hl_source_settings *settings, hl_csv_layout *out, hl_error *err)
{
    if (!settings->has_schema)
        return hl_fail(err, HL_BAD_OPTION, "--no-header needs --schema, to name the columns");
    for (out->width = 0; out->width < settings->columns.count; out->width++)
        hl_field_add(&out->schema, hl_field_make(settings->columns.items[out->width], HL_TYPE_STRING));
    out->most_cells = HL_MAX(out->most_cells, out->width + SPARE_CELLS);
    return HL_OK;
}

/* Sampling passes over broken rows, and must not pass over a header that is merely in another encoding. */
static hl_status check_encoding(hl_view head, hl_error *err)
{
    for (size_t line = 1; head.size; line++) {
        const char *end = memchr(head.data, '\n', head.size);
        hl_view text = hl_view_at(head.data, end ? (size_t)(end - head.data) + 1 : head.size);
        if (memchr(text.data, '\0', text.size) || (end && !hl_is_utf8(text)))
            return hl_fail(err, HL_BAD_INPUT,
                           "line %zu: it is not text in UTF-8; name the character set with --encoding", line);
        head = hl_view_at(head.data + text.size, head.size - text.size);
    }
    return HL_OK;
}

hl_status hl_csv_layout_find(const hl_load_file *file, int fd, hl_source_settings *settings, hl_csv_layout *out,
                             hl_error *err)
{
    hl_buf head = {0};
    sample best = {0};
    hl_status status = hl_load_file_read(fd, HEAD_BYTES, &head, err);
    if (status == HL_OK)
        status = check_encoding(hl_buf_view(&head), err);
    if (status == HL_OK)
        status = choose_delimiter(file, fd, hl_buf_view(&head), settings, &best, err);
    *out = (hl_csv_layout){.delimiter = best.delimiter, .most_cells = best.most_cells, .schema = hl_schema_make()};
    if (status == HL_OK && hl_options_boolean(settings->options, "no-header"))
        status = take_schema_order(settings, out, err);
    else if (status == HL_OK && best.usual_width)
        status = read_header(file, &best, settings, out, err);
    hl_column_free(&best.rows);
    hl_buf_free(&head);
    return status;
}
