#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hoodlet/output.h"
#include "hoodlet/unstable/text.h"

enum {
    MAX_COLUMNS = 32,
    VALIDITY = 0, /* Arrow's buffers. */
    VALUES = 1,
    BYTES = 2,
};

struct cli_row {
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
    int64_t index;
    bool is_first;
    char *texts[MAX_COLUMNS]; /* Those that were asked for. */
};

static size_t position_of(const cli_row *row, const char *column)
{
    for (int64_t i = 0; i < row->schema->n_children && i < MAX_COLUMNS; i++)
        if (strcmp(row->schema->children[i]->name, column) == 0)
            return (size_t)i;
    abort();
}

static bool bit_at(const void *bits, int64_t index)
{
    return (((const uint8_t *)bits)[index / 8] >> (index % 8)) & 1;
}

/* NULL for a null. Otherwise *at is the row's place in the column's buffers. */
static const struct ArrowArray *find_value(const cli_row *row, const char *column, int64_t *at)
{
    const struct ArrowArray *values = row->batch->children[position_of(row, column)];
    *at = row->batch->offset + values->offset + row->index;
    return values->null_count == 0 || bit_at(values->buffers[VALIDITY], *at) ? values : NULL;
}

/* The caller frees the result. */
static char *copy_text(const cli_row *row, const char *column)
{
    int64_t at;
    const struct ArrowArray *values = find_value(row, column, &at);
    const int32_t *offsets = values ? values->buffers[VALUES] : NULL;
    size_t size = offsets ? (size_t)(offsets[at + 1] - offsets[at]) : 0;
    char *text = strndup(size ? (const char *)values->buffers[BYTES] + offsets[at] : "", size);
    if (!text)
        abort();
    return text;
}

bool cli_row_has(const cli_row *row, const char *column)
{
    int64_t at;
    return find_value(row, column, &at) != NULL;
}

const char *cli_row_text(cli_row *row, const char *column)
{
    char **printable = &row->texts[position_of(row, column)];
    if (!*printable) {
        char *text = copy_text(row, column);
        *printable = hl_text_printable(text);
        free(text);
    }
    return *printable;
}

void cli_row_print_lines(const cli_row *row, const char *column)
{
    char *text = copy_text(row, column);
    for (char *rest = *text ? text : NULL; rest;) {
        char *line = hl_text_printable(strsep(&rest, "\n"));
        puts(line);
        free(line);
    }
    free(text);
}

uint64_t cli_row_count(const cli_row *row, const char *column)
{
    int64_t at;
    const struct ArrowArray *values = find_value(row, column, &at);
    return values ? ((const uint64_t *)values->buffers[VALUES])[at] : 0;
}

bool cli_row_is_true(const cli_row *row, const char *column)
{
    int64_t at;
    const struct ArrowArray *values = find_value(row, column, &at);
    return values && bit_at(values->buffers[VALUES], at);
}

bool cli_row_is_first(const cli_row *row)
{
    return row->is_first;
}

bool cli_report_is_for_people(const cli_call *call)
{
    const char *format = hl_options_get(call->options, "output");
    return format ? strcmp(format, "table") == 0 : isatty(STDOUT_FILENO);
}

hl_status cli_report_print(const cli_call *call, struct ArrowArrayStream *rows,
                           void (*show)(void *context, cli_row *row), void *context, hl_error *err)
{
    if (!cli_report_is_for_people(call))
        return hl_rows_print(rows, call->options, STDOUT_FILENO, err);
    struct ArrowSchema schema = {0};
    struct ArrowArray batch = {0};
    size_t shown = 0;
    int failure = rows->get_schema(rows, &schema);
    while (!failure && !(failure = rows->get_next(rows, &batch)) && batch.release) {
        for (int64_t i = 0; i < batch.length; i++) {
            cli_row row = {&schema, &batch, i, .is_first = shown++ == 0};
            show(context, &row);
            for (size_t column = 0; column < MAX_COLUMNS; column++)
                free(row.texts[column]);
        }
        batch.release(&batch);
    }
    hl_status status = failure ? cli_fail(err, HL_IO, "%s", rows->get_last_error(rows)) : HL_OK;
    if (schema.release)
        schema.release(&schema);
    rows->release(rows);
    return status;
}
