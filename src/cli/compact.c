#include "command.h"
#include "hoodlet/upkeep.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    return hl_compact(call->operands.items[0], call->options, err);
}

const cli_command cli_compact_command = {
    .name = "compact",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "compression",
    .summary = "Merge a merge-on-read table's logs into new base files",
    .examples = "hoodlet compact trips",
    .run = run,
};
