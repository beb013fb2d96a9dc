#include "hoodlet/read.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "hoodlet/output.h"
#include "stop.h"

enum {
    FOLLOW_PAUSE_MS = 250
};

/* Ends early on a signal, and with HL_CANCELLED once the reader of the output has gone. */
static hl_status pause_following(hl_error *err)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, FOLLOW_PAUSE_MS) > 0 ? cli_fail(err, HL_CANCELLED, "the output was closed") : HL_OK;
}

static hl_status follow(const cli_call *call, hl_error *err)
{
    const char *format = hl_options_get(call->options, "output");
    if (format && strcmp(format, "jsonl") != 0 && strcmp(format, "table") != 0)
        return cli_fail(err, HL_BAD_OPTION, "--follow prints jsonl or table, not %s: a commit may add columns", format);
    cli_stop_on_signals();
    hl_follower *follower;
    hl_status status = hl_follower_open(call->operands.items[0], call->options, &follower, err);
    if (status == HL_OK)
        cli_note("following %s; Ctrl-C stops", call->operands.items[0]);
    while (status == HL_OK && !cli_stop_is_asked() && !hl_follower_is_done(follower)) {
        struct ArrowArrayStream rows;
        status = hl_follower_next(follower, &rows, err);
        if (status == HL_OK)
            status = rows.release ? hl_rows_print(&rows, call->options, STDOUT_FILENO, err) : pause_following(err);
    }
    hl_follower_free(follower);
    return status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    if (cli_is_on(call, "follow"))
        return follow(call, err);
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
                "hoodlet read trips --as-of '2025-03-01 12:00:00' --output parquet > trips.parquet\n"
                "hoodlet read trips --follow --columns uuid,fare",
    .run = run,
};
