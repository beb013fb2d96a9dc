#include "hoodlet/ingest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "human.h"
#include "report.h"
#include "stop.h"

#define RATE_PERIOD_S 1.0

typedef struct display {
    double start_s;
    hl_ingest_progress latest;
    hl_ingest_commit totals; /* Of the commits so far. */
    double sample_s;         /* The rate is measured from here. */
    uint64_t sample_messages;
    double rate;
} display;

typedef struct phrase {
    char text[320];
} phrase;

/* Empty if each message simply became a row. */
static phrase describe_outcomes(const hl_ingest_commit *counts)
{
    const struct {
        uint64_t count;
        const char *one, *several;
    } parts[] = {{counts->stale, "stale", "stale"},
                 {counts->filtered, "filtered", "filtered"},
                 {counts->tombstones, "tombstone", "tombstones"},
                 {counts->dead_letters, "dead letter", "dead letters"},
                 {counts->extra_rows, "extra row from --sql", "extra rows from --sql"},
                 {counts->nulled, "value nulled", "values nulled"}};
    char rest[256] = "";
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i].count)
            snprintf(rest + strlen(rest), sizeof rest - strlen(rest), ", %s %s", cli_count(parts[i].count).text,
                     parts[i].count == 1 ? parts[i].one : parts[i].several);
    phrase outcomes = {""};
    if (*rest)
        snprintf(outcomes.text, sizeof outcomes.text, " (%s applied%s)", cli_count(counts->applied).text, rest);
    return outcomes;
}

static void add_to_totals(const hl_ingest_commit *commit, hl_ingest_commit *totals)
{
    totals->applied += commit->applied;
    totals->stale += commit->stale;
    totals->filtered += commit->filtered;
    totals->tombstones += commit->tombstones;
    totals->dead_letters += commit->dead_letters;
    totals->extra_rows += commit->extra_rows;
    totals->nulled += commit->nulled;
}

static void print_commit(const hl_ingest_commit *commit, uint64_t lag)
{
    cli_note("commit %s: %s message%s%s, %s in %s file%s, %s; lag %s", commit->instant,
             cli_count(commit->messages).text, commit->messages == 1 ? "" : "s", describe_outcomes(commit).text,
             cli_size(commit->bytes).text, cli_count(commit->files).text, commit->files == 1 ? "" : "s",
             cli_duration((double)commit->duration_ms / 1000).text, cli_count(lag).text);
}

static void show_live(display *shown, const hl_ingest_progress *progress)
{
    double now_s = cli_seconds();
    if (now_s - shown->sample_s >= RATE_PERIOD_S) {
        shown->rate = (double)(progress->messages - shown->sample_messages) / (now_s - shown->sample_s);
        shown->sample_s = now_s;
        shown->sample_messages = progress->messages;
    }
    cli_status("%s messages  %s a second  %s commit%s  lag %s%s", cli_count(progress->messages).text,
               cli_count((uint64_t)shown->rate).text, cli_count(progress->commits).text,
               progress->commits == 1 ? "" : "s", cli_count(progress->lag).text,
               describe_outcomes(&shown->totals).text);
}

static void note_progress(display *shown, const hl_ingest_progress *progress)
{
    shown->latest = *progress;
    if (progress->commit)
        add_to_totals(progress->commit, &shown->totals);
}

static bool observe(void *context, const hl_ingest_progress *progress)
{
    note_progress(context, progress);
    if (cli_status_is_live())
        show_live(context, progress);
    else if (progress->commit)
        print_commit(progress->commit, progress->lag);
    return !cli_stop_is_asked();
}

/* There is no live line, because the rows may go to the same terminal. */
static bool observe_console(void *context, const hl_ingest_progress *progress)
{
    const hl_ingest_commit *batch = progress->commit;
    note_progress(context, progress);
    if (batch && batch->messages)
        cli_note("batch %s: %s message%s%s; lag %s", cli_count(progress->commits).text, cli_count(batch->messages).text,
                 batch->messages == 1 ? "" : "s", describe_outcomes(batch).text, cli_count(progress->lag).text);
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

    display shown = {.start_s = cli_seconds(), .sample_s = cli_seconds()};
    cli_stop_on_signals();
    hl_status status = table ? hl_ingest(table, call->options, observe, &shown, err)
                             : hl_ingest_console(call->options, STDOUT_FILENO, observe_console, &shown, err);
    cli_status_clear();
    const char *one = table ? "commit" : "batch";
    const char *several = table ? "commits" : "batches";
    if (status == HL_OK)
        cli_note("%s: %s message%s in %s %s, %s%s", cli_stop_is_asked() ? "stopped" : "done",
                 cli_count(shown.latest.messages).text, shown.latest.messages == 1 ? "" : "s",
                 cli_count(shown.latest.commits).text, shown.latest.commits == 1 ? one : several,
                 cli_duration(cli_seconds() - shown.start_s).text, describe_outcomes(&shown.totals).text);
    return status;
}

const cli_command cli_ingest_command = {
    .name = "ingest",
    .operands = "TABLE",
    .max_operands = 1,
    .flags = "kafka stream input table service catalog dry-run output",
    .summary = "Stream Kafka topics into a table, exactly once",
    .details = "Kafka's offsets are stored inside each commit, so a run resumes where the last one ended, however it "
               "ended. SIGTERM or Ctrl-C commits what has been read and exits with status 0. To try a job out, "
               "--console prints its batches and needs no TABLE, and --dry-run shows what it would do.",
    .examples = "hoodlet ingest trips --brokers localhost:9092 --topic trips --key uuid --order-by ts "
                "--partition-by city --type mor\n"
                "hoodlet ingest --config job.properties --until-caught-up\n"
                "hoodlet ingest --console --brokers localhost:9092 --topic trips",
    .run = run,
};
