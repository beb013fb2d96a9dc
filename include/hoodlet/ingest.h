#ifndef HOODLET_INGEST_H
#define HOODLET_INGEST_H

#include <stdint.h>

#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One commit of a run. messages + extra_rows = applied + stale + tombstones + filtered + dead_letters. */
typedef struct hl_ingest_commit {
    const char *instant;
    uint64_t messages;
    uint64_t applied;    /* Inserts, updates and deletes. */
    uint64_t stale;      /* Dropped for their ordering value, and deletes of unknown keys. */
    uint64_t tombstones; /* Messages without a value, which are passed over. */
    uint64_t files;
    uint64_t bytes;
    uint64_t duration_ms; /* Of the commit itself, after its last message was read. */
    uint64_t filtered;    /* Messages of which `sql` made no row. */
    uint64_t dead_letters;
    uint64_t extra_rows; /* Those that `sql` made of a message beyond the first. */
    uint64_t nulled;     /* Values that `lenient` replaced by null. */
} hl_ingest_commit;

/* Fields are only ever added at the end, here and above. */
typedef struct hl_ingest_progress {
    uint64_t messages; /* Read in this run, committed or not. */
    uint64_t commits;
    uint64_t lag;                   /* Offsets that are known and not read yet. */
    const hl_ingest_commit *commit; /* Set in the one report that follows a commit. */
} hl_ingest_progress;

/* Called on the thread of hl_ingest, after each commit and several times a second between commits. `progress` is
 * borrowed for the call. Returning false asks the run to commit what it has read, and end. */
typedef bool (*hl_ingest_observer)(void *context, const hl_ingest_progress *progress);

/* Streams messages into the table at `location`, which is made if need be, each of them exactly once. Returns when
 * `until-caught-up` or `ending-offsets` is met, when `observer` asks, or on failure; the next run resumes after the
 * last commit. `observer` may be NULL. */
HL_PUBLIC HL_MUST_USE hl_status hl_ingest(const char *location, const hl_options *options, hl_ingest_observer observer,
                                          void *context, hl_error *err);

/* The same without a table: the schema and each batch's rows are printed to the open file `fd`, as the option `output`
 * says. Nothing is stored, and a batch is reported as a commit whose instant is empty. */
HL_PUBLIC HL_MUST_USE hl_status hl_ingest_console(const hl_options *options, int fd, hl_ingest_observer observer,
                                                  void *context, hl_error *err);

/* Makes the checks that hl_ingest makes at its start, changes nothing, and gives one row for each option, for the table
 * and its merge rule, for each partition's offsets and for the schema: item (option, table, offsets or schema), name,
 * value, note, partition, start and end (exclusive). `location` may be NULL. On HL_OK the caller releases `out`. */
HL_PUBLIC HL_MUST_USE hl_status hl_ingest_dry_run(const char *location, const hl_options *options,
                                                  struct ArrowArrayStream *out, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
