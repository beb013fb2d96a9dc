#include "hoodlet/verify.h"

#include <stdio.h>

#include "console.h"
#include "human.h"
#include "report.h"

static void show_progress(void *context, double fraction_done)
{
    (void)context;
    cli_progress(fraction_done, "reading every row");
}

static void show_finding(void *context, cli_row *row)
{
    (void)context;
    printf("%s: %s\n", cli_row_text(row, "severity"), cli_row_text(row, "message"));
    if (cli_row_has(row, "advice"))
        printf("  %s\n", cli_row_text(row, "advice"));
    if (cli_row_has(row, "command"))
        printf("  $ %s\n", cli_row_text(row, "command"));
    putchar('\n');
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *table = call->operands.items[0];
    struct ArrowArrayStream findings;
    hl_verify_summary summary;
    hl_status status = hl_verify(table, call->options, &(hl_verify_observer){show_progress}, &findings, &summary, err);
    cli_status_clear();
    if (status == HL_OK)
        status = cli_report_print(call, &findings, show_finding, NULL, err);
    (void)fflush(stdout);
    if (summary.damage && (status == HL_OK || status == HL_CANCELLED))
        return cli_fail(err, HL_CORRUPT, "the table %s is damaged: %s finding%s, and %s warning%s", table,
                        cli_count(summary.damage).text, plural(summary.damage), cli_count(summary.warnings).text,
                        plural(summary.warnings));
    if (status == HL_OK)
        cli_note("no damage in %s row%s of %s file group%s; %s warning%s", cli_count(summary.rows).text,
                 plural(summary.rows), cli_count(summary.file_groups).text, plural(summary.file_groups),
                 cli_count(summary.warnings).text, plural(summary.warnings));
    return status;
}

const cli_command cli_verify_command = {
    .name = "verify",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "index buckets output",
    .summary = "Check a table's health, and say how to mend what is wrong",
    .details = "It reads every row, changes nothing and takes no lock. It exits 1 on damage, and 0 if there are only "
               "warnings. Another engine's table does not record its index: give --index and --buckets to have keys "
               "checked across partitions, or against their buckets.",
    .examples = "hoodlet verify trips\n"
                "hoodlet verify orders --index bucket --buckets 16 --output jsonl",
    .run = run,
};
