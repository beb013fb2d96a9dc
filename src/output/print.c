#include "output/print.h"

#include "base/options.h"
#include "format/parquet.h"
#include "output/arrow_ipc.h"
#include "output/grid.h"
#include "output/lines.h"

enum {
    ROWS_ON_A_TERMINAL = 40
};

static hl_status print_parquet(hl_stream_reader *rows, const hl_runtime *runtime, hl_output *output, hl_error *err)
{
    hl_parquet_settings settings = {.codec = "zstd", .row_group_bytes = hl_runtime_share(runtime, HL_SHARE_FILES) / 2};
    hl_parquet_writer *writer = NULL;
    hl_batch batch = {0};
    hl_status status = hl_parquet_writer_open(output, &rows->schema, &settings, &writer, err);
    while (status == HL_OK && (status = hl_stream_reader_next(rows, &batch, err)) == HL_OK && batch.length)
        status = hl_parquet_writer_add(writer, &batch, err);
    if (status == HL_OK)
        status = hl_parquet_writer_finish(writer, NULL, err);
    hl_column_free(&batch);
    hl_parquet_writer_free(writer);
    return status;
}

/* Whoever gives a limit has already said how many rows they want to see. */
static size_t rows_to_show(const hl_options *options, const hl_destination *to)
{
    if (hl_options_get(options, "max-rows"))
        return (size_t)hl_options_number(options, "max-rows");
    return to->terminal_width && !hl_options_get(options, "limit") ? ROWS_ON_A_TERMINAL : 0;
}

hl_status hl_print(hl_stream_reader *rows, const hl_options *options, const hl_destination *to, hl_error *err)
{
    const char *format = hl_options_text(options, "output");
    if (format ? strcmp(format, "table") == 0 : to->terminal_width != 0)
        return hl_grid_print(rows, rows_to_show(options, to), to, err);
    bool is_parquet = hl_options_is(options, "output", "parquet");
    bool is_arrow = hl_options_is(options, "output", "arrow");
    if ((is_parquet || is_arrow) && to->terminal_width)
        return hl_fail(err, HL_BAD_OPTION, "%s output is binary; send it to a file or a pipe, as in > rows.%s", format,
                       format);
    if (is_arrow)
        return hl_arrow_ipc_print(rows, to->output, err);

    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    const hl_line_format *lines = hl_options_is(options, "output", "csv") ? &hl_csv_format : &hl_jsonl_format;
    hl_status status =
        is_parquet ? print_parquet(rows, &runtime, to->output, err) : hl_lines_print(rows, lines, &runtime, to, err);
    hl_runtime_free(&runtime);
    return status;
}
