#include "upkeep.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    static const cli_service service = {
        HL_UPKEEP_COMPACT, "compact", "compacting", "compacted", "file group", "there are no logs to compact",
    };
    return cli_run_service(call, &service, err);
}

const cli_command cli_compact_command = {
    .name = "compact",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "dry-run compression drop-metadata-indexes",
    .summary = "Merge a merge-on-read table's logs into new base files",
    .examples = "hoodlet compact trips\n"
                "hoodlet compact trips --dry-run",
    .run = run,
};
