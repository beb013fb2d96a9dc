#include "hoodlet/write.h"

#include "console.h"
#include "human.h"

static void report_commit(const hl_write_progress *progress, double seconds)
{
    cli_status_clear();
    if (progress->nulled)
        cli_warn("%s %s not fit and became null", cli_count(progress->nulled).text,
                 progress->nulled == 1 ? "value did" : "values did");
    if (progress->filtered)
        cli_note("--sql filtered out %s of the records", cli_count(progress->filtered).text);
    if (progress->dead_letters)
        cli_warn("%s of the records went to the dead letters", cli_count(progress->dead_letters).text);
    const char *noun = progress->records == 1 ? "record" : "records";
    if (progress->stale)
        cli_note("committed %s %s (%s stale) as %s in %s", cli_count(progress->records).text, noun,
                 cli_count(progress->stale).text, progress->instant, cli_duration(seconds).text);
    else
        cli_note("committed %s %s as %s in %s", cli_count(progress->records).text, noun, progress->instant,
                 cli_duration(seconds).text);
}

static void report(void *start_seconds, const hl_write_progress *progress)
{
    const char *activity = progress->stage == HL_WRITE_INFERRING ? "finding the schema" : "loading";
    if (progress->stage == HL_WRITE_COMMITTED)
        report_commit(progress, cli_seconds() - *(double *)start_seconds);
    else if (progress->stage == HL_WRITE_COMMITTING)
        cli_status("committing %s records", cli_count(progress->records).text);
    else if (progress->fraction_done < 0)
        cli_status("%s: %s records", activity, cli_count(progress->records).text);
    else
        cli_progress(progress->fraction_done, "%s: %s records", activity, cli_count(progress->records).text);
}

static hl_status run(const cli_call *call, hl_error *err)
{
    double start_seconds = cli_seconds();
    hl_write_observer observer = {report, &start_seconds};
    hl_status status = hl_write_files(call->operands.items[0], call->options, call->operands.items + 1,
                                      call->operands.count - 1, &observer, err);
    cli_status_clear();
    return status;
}

const cli_command cli_write_command = {
    .name = "write",
    .operands = "TABLE FILE...|-",
    .min_operands = 2,
    .max_operands = CLI_NO_LIMIT,
    .flags = "write input replay tombstones table service catalog",
    .summary = "Write files to a table, as one commit",
    .details = "Files may be JSON, CSV, TSV, Parquet or Avro, and text may be packed with gzip or zstd; - is standard "
               "input. The table is made if there is none, and remembers its options. If a value does not fit its "
               "column, nothing is committed.",
    .examples = "hoodlet write trips trips.jsonl --key uuid --order-by ts --partition-by city\n"
                "hoodlet write trips more.csv.gz\n"
                "hoodlet write trips cancelled.jsonl --op delete\n"
                "hoodlet write trips dead/ --format dead-letters",
    .run = run,
};
