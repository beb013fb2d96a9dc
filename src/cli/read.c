#include "hoodlet/read.h"

#include <unistd.h>

#include "command.h"
#include "hoodlet/output.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    struct ArrowArrayStream rows;
    hl_status status = hl_read(call->operands.items[0], call->options, &rows, err);
    return status == HL_OK ? hl_rows_print(&rows, call->options, STDOUT_FILENO, err) : status;
}

const cli_command cli_read_command = {
    .name = "read",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "query read output",
    .summary = "Print a table's rows: now, as of a time, or those that changed",
    .details = "Rows come in no particular order; hoodlet sql can sort and filter them.",
    .examples = "hoodlet read trips --columns uuid,city,fare --limit 10\n"
                "hoodlet read trips --as-of '2025-03-01 12:00:00' --output parquet > trips.parquet",
    .run = run,
};
