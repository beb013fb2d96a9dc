#ifndef HOODLET_WRITE_H
#define HOODLET_WRITE_H

#include <stdint.h>

#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hl_write_stage {
    HL_WRITE_INFERRING = 0, /* Reading the input for its schema; only if there is none, or with `evolve`. */
    HL_WRITE_LOADING = 1,
    HL_WRITE_COMMITTING = 2,
    HL_WRITE_COMMITTED = 3, /* Reported once. The table's upkeep follows. */
} hl_write_stage;

/* Fields are only ever added at the end. */
typedef struct hl_write_progress {
    hl_write_stage stage;
    double fraction_done; /* Of reading the input in this stage; negative if its size is not known. */
    uint64_t records;     /* Read so far. */
    uint64_t nulled;      /* Values that `lenient` replaced by null. */
    uint64_t stale;       /* Once committed: records dropped for their ordering value, and deletes of unknown keys. */
    const char *instant;  /* Once committed; before that NULL. */
    uint64_t filtered;    /* Records for which `sql` gave no row. */
    uint64_t dead_letters;
} hl_write_progress;

/* Called on the caller's thread. `progress` is borrowed for the call. */
typedef struct hl_write_observer {
    void (*report)(void *context, const hl_write_progress *progress);
    void *context;
} hl_write_observer;

/* Writes the records of local files to the table at `location` as one commit, making the table if there is none, and
 * then runs the services that are due. The path `-` is standard input. Takes the options of the groups `input` and
 * `table`. Without `dead-letters`, a bad record is HL_BAD_INPUT, naming its file and line, and nothing is committed.
 * `observer` may be NULL. */
HL_PUBLIC HL_MUST_USE hl_status hl_write_files(const char *location, const hl_options *options,
                                               const char *const *paths, size_t path_count,
                                               const hl_write_observer *observer, hl_error *err);

/* The same for rows, which are converted as those of a Parquet file are. Takes `rows`, even on failure, and reads it
 * once, from any thread; so other writers wait from its first row to the commit. */
HL_PUBLIC HL_MUST_USE hl_status hl_write(const char *location, const hl_options *options, struct ArrowArrayStream *rows,
                                         const hl_write_observer *observer, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
