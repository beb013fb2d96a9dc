#include "hoodlet/ingest.h"

#include <stdio.h>

#include "console.h"
#include "human.h"
#include "stop.h"

#define RATE_PERIOD_S 1.0

typedef struct display {
    double start_s;
    hl_ingest_progress latest;
    double sample_s; /* The rate is measured from here. */
    uint64_t sample_messages;
    double rate;
} display;

static void print_commit(const hl_ingest_commit *commit, uint64_t lag)
{
    char outcomes[128] = "";
    if (commit->stale || commit->tombstones)
        snprintf(outcomes, sizeof outcomes, " (%s applied, %s stale, %s tombstones)", cli_count(commit->applied).text,
                 cli_count(commit->stale).text, cli_count(commit->tombstones).text);
    cli_note("commit %s: %s message%s%s, %s in %s file%s, %s; lag %s", commit->instant,
             cli_count(commit->messages).text, commit->messages == 1 ? "" : "s", outcomes, cli_size(commit->bytes).text,
             cli_count(commit->files).text, commit->files == 1 ? "" : "s",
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
    cli_status("%s messages  %s a second  %s commit%s  lag %s", cli_count(progress->messages).text,
               cli_count((uint64_t)shown->rate).text, cli_count(progress->commits).text,
               progress->commits == 1 ? "" : "s", cli_count(progress->lag).text);
}

static bool observe(void *context, const hl_ingest_progress *progress)
{
    display *shown = context;
    shown->latest = *progress;
    if (cli_status_is_live())
        show_live(shown, progress);
    else if (progress->commit)
        print_commit(progress->commit, progress->lag);
    return !cli_stop_is_asked();
}

static hl_status run(const cli_call *call, hl_error *err)
{
    display shown = {.start_s = cli_seconds(), .sample_s = cli_seconds()};
    cli_stop_on_signals();
    hl_status status = hl_ingest(call->operands.items[0], call->options, observe, &shown, err);
    cli_status_clear();
    if (status == HL_OK)
        cli_note("%s: %s message%s in %s commit%s, %s", cli_stop_is_asked() ? "stopped" : "done",
                 cli_count(shown.latest.messages).text, shown.latest.messages == 1 ? "" : "s",
                 cli_count(shown.latest.commits).text, shown.latest.commits == 1 ? "" : "s",
                 cli_duration(cli_seconds() - shown.start_s).text);
    return status;
}

const cli_command cli_ingest_command = {
    .name = "ingest",
    .operands = "TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = "kafka stream input table service",
    .summary = "Stream Kafka topics into a table, exactly once",
    .details = "Kafka's offsets are stored inside each commit, so a run resumes where the last one ended, however it "
               "ended. SIGTERM or Ctrl-C commits what has been read and exits with status 0.",
    .examples = "hoodlet ingest trips --brokers localhost:9092 --topic trips --key uuid --order-by ts "
                "--partition-by city --type mor\n"
                "hoodlet ingest --config job.properties --until-caught-up",
    .run = run,
};
