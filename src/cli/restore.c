#include <stdio.h>

#include "console.h"
#include "hoodlet/upkeep.h"
#include "human.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *instant = call->operands.items[1];
    uint64_t undone = 0;
    cli_status("restoring to %s", instant);
    hl_status status = hl_restore(call->operands.items[0], call->options, instant, &undone, err);
    cli_status_clear();
    if (status == HL_OK)
        printf("restored to %s, undoing %s %s\n", instant, cli_count(undone).text, undone == 1 ? "commit" : "commits");
    return status;
}

const cli_command cli_restore_command = {
    .name = "restore",
    .operands = "TABLE INSTANT",
    .min_operands = 2,
    .max_operands = 2,
    .flags = "drop-metadata-indexes",
    .summary = "Take a table and its Kafka offsets back to an earlier commit",
    .details = "All later commits are undone for good. The commit must have a savepoint, or be one that cleaning still "
               "retains. A restore that is interrupted is finished by the next command that writes.",
    .examples = "hoodlet restore trips 20250131120000000",
    .run = run,
};
