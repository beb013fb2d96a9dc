#include "stream/console.h"

#include "base/log.h"
#include "base/options.h"
#include "output/print.h"
#include "output/printable.h"

struct hl_console {
    const hl_options *options;
    hl_destination destination;
    bool is_for_people;
    hl_field schema;
    hl_batch rows;
    size_t batch_rows; /* Printed ones included. */
};

hl_status hl_console_open(const hl_options *options, int fd, hl_console **out, hl_error *err)
{
    *out = NULL;
    const char *format = hl_options_get(options, "output");
    if (format && strcmp(format, "table") != 0 && strcmp(format, "jsonl") != 0)
        return hl_fail(err, HL_BAD_OPTION, "--console prints batch after batch, so --output must be table or jsonl");
    hl_console *console = *out = hl_new(hl_console);
    *console = (hl_console){.options = options, .destination = hl_destination_of_fd(fd)};
    console->is_for_people = format ? strcmp(format, "table") == 0 : console->destination.terminal_width != 0;
    return HL_OK;
}

/* Beside JSON lines, which a program may be reading, it goes to the log. */
static hl_status show_line(const hl_console *console, hl_buf *text, hl_error *err)
{
    if (!console->is_for_people) {
        hl_log(HL_LOG_INFO, "%s", hl_buf_text(text));
        return HL_OK;
    }
    hl_buf line = {0};
    hl_printable_append(hl_buf_view(text), SIZE_MAX, &line);
    hl_buf_append_byte(&line, '\n');
    hl_status status = console->destination.output->write(console->destination.output, hl_buf_view(&line), err);
    hl_buf_free(&line);
    return status;
}

static void quote_for_shell(const char *text, hl_buf *out)
{
    hl_buf_append_byte(out, '\'');
    for (; *text; text++)
        hl_buf_append_view(out, *text == '\'' ? hl_view_of("'\\''") : hl_view_at(text, 1));
    hl_buf_append_byte(out, '\'');
}

hl_status hl_console_set_schema(hl_console *console, const hl_field *input, const hl_field *transformed, hl_error *err)
{
    hl_field_free(&console->schema);
    hl_column_free(&console->rows);
    console->schema = hl_field_copy(transformed ? transformed : input);
    console->rows = hl_column_make(&console->schema);

    hl_buf ddl = {0};
    hl_buf line = {0};
    hl_schema_print(input, &ddl);
    hl_buf_append_text(&line, "--schema ");
    quote_for_shell(hl_buf_text(&ddl), &line);
    hl_status status = show_line(console, &line, err);
    if (status == HL_OK && transformed) {
        line.size = 0;
        hl_buf_append_text(&line, "after --sql: ");
        hl_schema_print(transformed, &line);
        status = show_line(console, &line, err);
    }
    hl_buf_free(&line);
    hl_buf_free(&ddl);
    return status;
}

static hl_status hand_rows_over(void *context, hl_batch *out, hl_error *err)
{
    (void)err;
    hl_console *console = context;
    *out = console->rows;
    console->rows = hl_column_make(&console->schema);
    return HL_OK;
}

static hl_status print_rows(hl_console *console, hl_error *err)
{
    if (!console->rows.length)
        return HL_OK;
    struct ArrowArrayStream stream;
    hl_stream_export(&console->schema, (hl_batch_source){console, hand_rows_over}, &stream);
    hl_stream_reader reader;
    hl_status status = hl_stream_reader_open(&stream, &reader, err);
    if (status == HL_OK)
        status = hl_print(&reader, console->options, &console->destination, err);
    hl_stream_reader_free(&reader);
    return status;
}

hl_status hl_console_add(hl_console *console, const hl_batch *rows, hl_error *err)
{
    if (!rows->length)
        return HL_OK;
    hl_status status = hl_column_bytes(&console->rows) > 4 * HL_BATCH_BYTES ? print_rows(console, err) : HL_OK;
    hl_column_append_range(&console->rows, rows, 0, rows->length);
    console->batch_rows += rows->length;
    return status;
}

bool hl_console_is_full(const hl_console *console)
{
    return hl_column_bytes(&console->rows) > HL_BATCH_BYTES;
}

hl_status hl_console_print(hl_console *console, size_t *rows, hl_error *err)
{
    *rows = console->batch_rows;
    console->batch_rows = 0;
    return print_rows(console, err);
}

void hl_console_free(hl_console *console)
{
    if (!console)
        return;
    hl_output_close(console->destination.output);
    hl_column_free(&console->rows);
    hl_field_free(&console->schema);
    free(console);
}
