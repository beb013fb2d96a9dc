#include "upkeep.h"

static hl_status run(const cli_call *call, hl_error *err)
{
    static const cli_service service = {
        HL_UPKEEP_CLEAN, "clean", "removing", "cleaned", "file group", "there are no files to clean",
    };
    return cli_run_service(call, &service, err);
}

const cli_command cli_clean_command = {
    .name = "clean",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "dry-run clean-policy retain-commits retain-versions retain-hours drop-metadata-indexes",
    .summary = "Remove the files that no retained commit needs",
    .details = "Writers do this by themselves. What savepoints and pending plans need is spared. A retention that is "
               "given here holds for this run only.",
    .examples = "hoodlet clean trips --dry-run\n"
                "hoodlet clean trips --retain-commits 1",
    .run = run,
};
