#include "meter.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "console.h"
#include "human.h"
#include "stop.h"

#define RATE_PERIOD_S 1.0
/* Of the latest period in `gain`, which commits would otherwise make jump about. */
#define LATEST_WEIGHT 0.3
#define LONGEST_FORECAST_S (100 * 3600.0)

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

cli_meter cli_meter_start(void)
{
    return (cli_meter){.start_s = cli_seconds()};
}

static void take_sample(cli_meter *meter, double now_s)
{
    double seconds = now_s - meter->sample_s;
    if (meter->sample_s && seconds < RATE_PERIOD_S)
        return;
    if (meter->sample_s) {
        /* A batch that must be read again takes the count back. */
        double rate = ((double)meter->latest.messages - (double)meter->sample.messages) / seconds;
        double gain = ((double)meter->sample.lag - (double)meter->latest.lag) / seconds;
        meter->rate = rate > 0 ? rate : 0;
        meter->gain = meter->gain > 0 ? meter->gain + LATEST_WEIGHT * (gain - meter->gain) : gain;
    }
    meter->sample_s = now_s;
    meter->sample = meter->latest;
}

void cli_meter_note(cli_meter *meter, const hl_ingest_progress *progress)
{
    double now_s = cli_seconds();
    meter->latest = *progress;
    if (progress->commit) {
        add_to_totals(progress->commit, &meter->totals);
        meter->commit_s = now_s;
    }
    take_sample(meter, now_s);
}

static phrase describe_lag(const cli_meter *meter)
{
    double lag = (double)meter->latest.lag;
    phrase out;
    int used = snprintf(out.text, sizeof out.text, "lag %s", cli_count(meter->latest.lag).text);
    if (lag > 0 && lag < meter->gain * LONGEST_FORECAST_S)
        snprintf(out.text + used, sizeof out.text - (size_t)used, ", caught up in %s",
                 cli_duration(lag / meter->gain).text);
    else if (lag > meter->rate && meter->gain < 0)
        snprintf(out.text + used, sizeof out.text - (size_t)used, " and growing");
    return out;
}

static phrase describe_last_commit(const cli_meter *meter)
{
    double age_s = cli_seconds() - meter->commit_s;
    phrase out = {"no commit yet"};
    if (meter->latest.commits && age_s < 60)
        snprintf(out.text, sizeof out.text, "last commit %d s ago", (int)age_s);
    else if (meter->latest.commits)
        snprintf(out.text, sizeof out.text, "last commit %s ago", cli_duration(age_s).text);
    return out;
}

/* What matters most comes first, since a narrow terminal cuts the line. */
void cli_meter_show(const cli_meter *meter, const char *lead)
{
    const hl_ingest_progress *latest = &meter->latest;
    cli_status("%s%s a second  %s  %s  %s message%s in %s commit%s%s", lead, cli_count((uint64_t)meter->rate).text,
               describe_lag(meter).text, describe_last_commit(meter).text, cli_count(latest->messages).text,
               latest->messages == 1 ? "" : "s", cli_count(latest->commits).text, latest->commits == 1 ? "" : "s",
               describe_outcomes(&meter->totals).text);
}

void cli_meter_log_commit(const hl_ingest_progress *progress, bool is_batch)
{
    const hl_ingest_commit *commit = progress->commit;
    const char *plural = commit->messages == 1 ? "" : "s";
    if (is_batch) {
        cli_note("batch %s: %s message%s%s; lag %s", cli_count(progress->commits).text,
                 cli_count(commit->messages).text, plural, describe_outcomes(commit).text,
                 cli_count(progress->lag).text);
        return;
    }
    char members[512];
    snprintf(members, sizeof members,
             "\"instant\":\"%s\",\"messages\":%" PRIu64 ",\"applied\":%" PRIu64 ",\"stale\":%" PRIu64
             ",\"filtered\":%" PRIu64 ",\"tombstones\":%" PRIu64 ",\"dead_letters\":%" PRIu64 ",\"files\":%" PRIu64
             ",\"bytes\":%" PRIu64 ",\"duration_ms\":%" PRIu64 ",\"lag\":%" PRIu64,
             commit->instant, commit->messages, commit->applied, commit->stale, commit->filtered, commit->tombstones,
             commit->dead_letters, commit->files, commit->bytes, commit->duration_ms, progress->lag);
    cli_note_with(members, "commit %s: %s message%s%s, %s in %s file%s, %s; lag %s", commit->instant,
                  cli_count(commit->messages).text, plural, describe_outcomes(commit).text,
                  cli_size(commit->bytes).text, cli_count(commit->files).text, commit->files == 1 ? "" : "s",
                  cli_duration((double)commit->duration_ms / 1000).text, cli_count(progress->lag).text);
}

void cli_meter_log_totals(const cli_meter *meter, bool are_batches)
{
    const hl_ingest_progress *latest = &meter->latest;
    const char *one = are_batches ? "batch" : "commit";
    const char *several = are_batches ? "batches" : "commits";
    cli_note("%s: %s message%s in %s %s, %s%s", cli_stop_is_asked() ? "stopped" : "done",
             cli_count(latest->messages).text, latest->messages == 1 ? "" : "s", cli_count(latest->commits).text,
             latest->commits == 1 ? one : several, cli_duration(cli_seconds() - meter->start_s).text,
             describe_outcomes(&meter->totals).text);
}
