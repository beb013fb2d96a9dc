#ifndef HL_CLI_METER_H
#define HL_CLI_METER_H

/* The progress of streams, as a live line or as lines of the log. One thread at a time. */

#include "hoodlet/ingest.h"

typedef struct cli_meter {
    double start_s;
    hl_ingest_progress latest;
    hl_ingest_commit totals; /* Of the commits so far. */
    double commit_s;         /* Of the last one. */

    double sample_s; /* The rates are measured from here. */
    hl_ingest_progress sample;
    double rate;
    double gain; /* By how much the lag has lately fallen in a second. */
} cli_meter;

cli_meter cli_meter_start(void);
void cli_meter_note(cli_meter *meter, const hl_ingest_progress *progress);

/* `lead` goes in front. */
void cli_meter_show(const cli_meter *meter, const char *lead);

/* Without a table, commits are called batches. */
void cli_meter_log_commit(const hl_ingest_progress *progress, bool is_batch);
void cli_meter_log_totals(const cli_meter *meter, bool are_batches);

#endif
