#include "hoodlet/unstable/diff.h"

#include <stdio.h>

#include "console.h"
#include "human.h"
#include "report.h"

static void show(void *context, cli_row *row)
{
    const cli_words *tables = context;
    if (cli_row_has(row, "columns"))
        printf("changed in %s", cli_row_text(row, "columns"));
    else
        printf("only in %s", tables->items[cli_row_has(row, "b")]);
    printf("%s%s\n", cli_row_has(row, "key") ? ": " : "", cli_row_text(row, "key"));
    if (cli_row_has(row, "a"))
        printf("- %s\n", cli_row_text(row, "a"));
    if (cli_row_has(row, "b"))
        printf("+ %s\n", cli_row_text(row, "b"));
}

static hl_status run(const cli_call *call, hl_error *err)
{
    cli_words tables = call->operands;
    struct ArrowArrayStream differences;
    hl_diff_summary counts;
    hl_status status = hl_diff(tables.items[0], tables.items[1], call->options, &differences, &counts, err);
    if (status == HL_OK)
        status = cli_report_print(call, &differences, show, &tables, err);
    (void)fflush(stdout);
    bool differs = counts.changed || counts.only_a || counts.only_b;
    if (status == HL_OK && differs)
        cli_note("the tables differ: %s changed, %s only in %s, %s only in %s, %s the same",
                 cli_count(counts.changed).text, cli_count(counts.only_a).text, tables.items[0],
                 cli_count(counts.only_b).text, tables.items[1], cli_count(counts.same).text);
    else if (status == HL_OK)
        cli_note("no difference in %s row%s", cli_count(counts.same).text, counts.same == 1 ? "" : "s");
    /* The status tells of a difference even if the reader of the output has gone. */
    return differs && (status == HL_OK || status == HL_CANCELLED) ? cli_fail(err, HL_BAD_INPUT, "%s", "") : status;
}

const cli_command cli_diff_command = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .flags = "key columns output",
    .summary = "Compare two tables by key, and show the rows that differ",
    .details = "It exits 0 if no row differs, and otherwise 1. Hudi's meta columns, the order of columns and how the "
               "tables are stored do not count. Tables without a key are compared as whole rows.",
    .examples = "hoodlet diff lake/trips trial/trips\n"
                "hoodlet diff lake/trips trial/trips --columns fare,city --output jsonl",
    .run = run,
};
