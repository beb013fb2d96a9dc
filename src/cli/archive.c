#include "upkeep.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    static const cli_service service = {
        HL_UPKEEP_ARCHIVE, "archive", "archiving", "archived", "instant", "there are no instants to archive",
    };
    return cli_run_service(call, &service, err);
}

const cli_command cli_archive_command = {
    .name = "archive",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "dry-run keep-min-commits keep-max-commits retain-commits drop-metadata-indexes",
    .summary = "Move the oldest instants out of the active timeline",
    .details = "Writers do this by themselves. It stops before a savepoint, a pending write, replaced files that are "
               "not yet cleaned, and the newest Kafka offsets.",
    .examples = "hoodlet archive trips --dry-run\n"
                "hoodlet archive trips --keep-min-commits 12",
    .run = run,
};
