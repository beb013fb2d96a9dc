#include <stdio.h>

#include "console.h"
#include "hoodlet/upkeep.h"
#include "human.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *instant = call->operands.items[1];
    uint64_t undone = 0;
    cli_status("rolling back %s", instant);
    hl_status status = hl_rollback_commit(call->operands.items[0], call->options, instant, &undone, err);
    cli_status_clear();
    if (status == HL_OK && undone > 1)
        printf("rolled back %s, with the table services that followed it: %s instants\n", instant,
               cli_count(undone).text);
    else if (status == HL_OK)
        printf("rolled back %s\n", instant);
    return status;
}

const cli_command cli_rollback_command = {
    .name = "rollback",
    .operands = "TABLE INSTANT",
    .min_operands = 2,
    .max_operands = 2,
    .flags = "drop-metadata-indexes",
    .summary = "Undo the newest commit, or an unfinished write",
    .details = "Compactions and clusterings that followed the commit are undone with it, and the Kafka offsets go back "
               "too.",
    .examples = "hoodlet rollback trips 20250131120000000",
    .run = run,
};
