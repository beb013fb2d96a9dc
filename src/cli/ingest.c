#include "hoodlet/ingest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "meter.h"
#include "report.h"
#include "stop.h"

static bool observe(void *context, const hl_ingest_progress *progress)
{
    cli_meter *meter = context;
    cli_meter_note(meter, progress);
    if (cli_status_is_live())
        cli_meter_show(meter, "");
    else if (progress->commit)
        cli_meter_log_commit(progress, false);
    cli_console_unfold(false);
    return !cli_stop_is_asked();
}

/* There is no live line, because the rows may go to the same terminal. */
static bool observe_console(void *context, const hl_ingest_progress *progress)
{
    cli_meter_note(context, progress);
    if (progress->commit && progress->commit->messages)
        cli_meter_log_commit(progress, true);
    return !cli_stop_is_asked();
}

static void show_plan(void *context, cli_row *row)
{
    (void)context;
    bool has_value = cli_row_has(row, "value");
    printf("%-8s %s", cli_row_text(row, "item"), cli_row_text(row, "name"));
    if (cli_row_has(row, "partition"))
        printf(", partition %" PRIu64 ": from %" PRIu64 " up to %" PRIu64, cli_row_count(row, "partition"),
               cli_row_count(row, "start"), cli_row_count(row, "end"));
    else if (has_value)
        printf("%s%s", strcmp(cli_row_text(row, "item"), "option") == 0 ? "=" : ": ", cli_row_text(row, "value"));
    if (cli_row_has(row, "note"))
        printf("  (%s)", cli_row_text(row, "note"));
    putchar('\n');
}

static hl_status run_dry(const cli_call *call, const char *table, hl_error *err)
{
    struct ArrowArrayStream plan;
    hl_status status = hl_ingest_dry_run(table, call->options, &plan, err);
    return status == HL_OK ? cli_report_print(call, &plan, show_plan, NULL, err) : status;
}

static hl_status run(const cli_call *call, hl_error *err)
{
    bool is_console = cli_is_on(call, "console");
    if (!is_console && !call->operands.count)
        return cli_fail(err, HL_BAD_OPTION, "ingest needs TABLE, or --console; see hoodlet ingest --help");
    const char *table = is_console ? NULL : call->operands.items[0];
    if (cli_is_on(call, "dry-run"))
        return run_dry(call, table, err);

    cli_meter meter = cli_meter_start();
    cli_stop_on_signals();
    /* Someone who is trying a job out wants to see each bad message. */
    if (table)
        cli_console_fold_warnings();
    hl_status status = table ? hl_ingest(table, call->options, observe, &meter, err)
                             : hl_ingest_console(call->options, STDOUT_FILENO, observe_console, &meter, err);
    cli_status_clear();
    cli_console_unfold(true);
    if (status == HL_OK)
        cli_meter_log_totals(&meter, is_console);
    return status;
}

const cli_command cli_ingest_command = {
    .name = "ingest",
    .operands = "TABLE",
    .max_operands = 1,
    .flags = "kafka stream input table service catalog monitor dry-run output",
    .summary = "Stream Kafka topics into a table, exactly once",
    .details = "Kafka's offsets are stored inside each commit, so a run resumes where the last one ended, however it "
               "ended. SIGTERM or Ctrl-C commits what has been read and exits with status 0. To try a job out, "
               "--console prints its batches and needs no TABLE, and --dry-run shows what it would do.",
    .examples = "hoodlet ingest trips --brokers localhost:9092 --topic trips --key uuid --order-by ts "
                "--partition-by city --type mor\n"
                "hoodlet ingest --config job.properties --until-caught-up\n"
                "hoodlet ingest --config job.properties --metrics 9464\n"
                "hoodlet ingest --console --brokers localhost:9092 --topic trips",
    .run = run,
};
