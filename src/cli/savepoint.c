#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "hoodlet/output.h"
#include "hoodlet/upkeep.h"

static hl_status list(const cli_call *call, hl_error *err)
{
    struct ArrowArrayStream rows;
    hl_status status = hl_savepoint_list(call->operands.items[0], call->options, &rows, err);
    return status == HL_OK ? hl_rows_print(&rows, call->options, STDOUT_FILENO, err) : status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *table = call->operands.items[0];
    const char *instant = call->operands.count > 1 ? call->operands.items[1] : NULL;
    bool deletes = cli_is_on(call, "delete");
    if (cli_is_on(call, "list"))
        return instant || deletes ? cli_fail(err, HL_BAD_OPTION, "--list takes neither an instant nor --delete")
                                  : list(call, err);
    if (deletes && !instant)
        return cli_fail(err, HL_BAD_OPTION, "say which savepoint to delete; --list shows them");
    char saved[HL_INSTANT_SIZE];
    hl_status status = deletes ? hl_savepoint_delete(table, call->options, instant, err)
                               : hl_savepoint_create(table, call->options, instant, saved, err);
    if (status == HL_OK)
        printf(deletes ? "deleted the savepoint %s\n" : "saved %s\n", deletes ? instant : saved);
    return status;
}

const cli_command cli_savepoint_command = {
    .name = "savepoint",
    .operands = "TABLE [INSTANT]",
    .min_operands = 1,
    .max_operands = 2,
    .flags = "savepoint output drop-metadata-indexes",
    .summary = "Keep a commit's files, so that the table can be restored to it",
    .details = "Without an instant, the newest commit is saved. Archiving stops at the oldest savepoint, so delete one "
               "that has served its purpose.",
    .examples = "hoodlet savepoint trips --comment 'before the backfill'\n"
                "hoodlet savepoint trips --list\n"
                "hoodlet savepoint trips 20250131120000000 --delete",
    .run = run,
};
