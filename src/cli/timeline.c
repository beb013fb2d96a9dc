#include <stdio.h>

#include "hoodlet/inspect.h"
#include "human.h"
#include "report.h"

#define LINE "%-17s  %-13s  %-9s  %-16s %11s %6s %10s\n"

static cli_quantity count_or_blank(const cli_row *row, const char *column)
{
    return cli_row_has(row, column) ? cli_count(cli_row_count(row, column)) : (cli_quantity){0};
}

static void show_line(void *context, cli_row *row)
{
    (void)context;
    if (cli_row_is_first(row))
        printf(LINE, "Instant", "Action", "State", "Operation", "Rows", "Files", "Size");
    printf(LINE, cli_row_text(row, "instant"), cli_row_text(row, "action"),
           cli_row_is_true(row, "archived") ? "archived" : cli_row_text(row, "state"), cli_row_text(row, "operation"),
           count_or_blank(row, "rows").text, count_or_blank(row, "files").text,
           cli_row_has(row, "bytes") ? cli_size(cli_row_count(row, "bytes")).text : "");
}

static void show_details(void *context, cli_row *row)
{
    (void)context;
    printf("%s%s %s, %s", cli_row_is_first(row) ? "" : "\n", cli_row_text(row, "action"), cli_row_text(row, "instant"),
           cli_row_text(row, "state"));
    if (cli_row_has(row, "completed"))
        printf(" at %s", cli_row_text(row, "completed"));
    puts(cli_row_is_true(row, "archived") ? ", archived" : "");
    if (cli_row_has(row, "rows"))
        printf("Inserts %s, updates %s, deletes %s; rows written %s, files %s (%s)\n",
               count_or_blank(row, "inserts").text, count_or_blank(row, "updates").text,
               count_or_blank(row, "deletes").text, count_or_blank(row, "rows").text, count_or_blank(row, "files").text,
               cli_size(cli_row_count(row, "bytes")).text);
    cli_row_print_lines(row, "metadata");
}

static hl_status run(const cli_call *call, hl_error *err)
{
    const char *instant = call->operands.count > 1 ? call->operands.items[1] : NULL;
    struct ArrowArrayStream rows;
    hl_status status = hl_inspect_timeline(call->operands.items[0], call->options, instant, &rows, err);
    return status == HL_OK ? cli_report_print(call, &rows, instant ? show_details : show_line, NULL, err) : status;
}

const cli_command cli_timeline_command = {
    .name = "timeline",
    .operands = "TABLE [INSTANT]",
    .min_operands = 1,
    .max_operands = 2,
    .flags = "timeline output",
    .summary = "List a table's commits and other instants, oldest first",
    .details = "With an INSTANT, active or archived, it shows that one's metadata, or its plan while it is pending.",
    .examples = "hoodlet timeline trips --all\n"
                "hoodlet timeline trips 20250301120000123",
    .run = run,
};
