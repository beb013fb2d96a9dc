#include <unistd.h>

#include "command.h"
#include "hoodlet/output.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    /* It is a list to search, so none of it is left out. */
    hl_status status =
        hl_options_get(call->options, "max-rows") ? HL_OK : hl_options_set(call->options, "max-rows", "0", err);
    if (status != HL_OK)
        return status;
    struct ArrowArrayStream rows;
    hl_option_keys(call->operands.count ? call->operands.items[0] : NULL, &rows);
    return hl_rows_print(&rows, call->options, STDOUT_FILENO, err);
}

const cli_command cli_options_command = {
    .name = "options",
    .operands = "[TEXT]",
    .max_operands = 1,
    .flags = "output",
    .summary = "List what becomes of the keys of Hudi and Spark jobs",
    .details = "Shows the keys that hold TEXT, or all of them. Given to -o or --config, a key is honoured; or refused, "
               "because it would change the result; or ignored, with a warning; or unneeded, with a note.",
    .examples = "hoodlet options compact\n"
                "hoodlet options hoodie.upsert.shuffle.parallelism",
    .run = run,
};
