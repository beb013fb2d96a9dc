#ifndef HOODLET_UPKEEP_H
#define HOODLET_UPKEEP_H

/* Table services, run by hand, and going back. Only going back is refused beside a running stream. */

#include <stdint.h>

#include "hoodlet/options.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hl_upkeep_service {
    HL_UPKEEP_COMPACT = 0, /* Merges all logs into new base files. */
    HL_UPKEEP_CLEAN = 1,   /* Removes the files that no retained commit needs. */
    HL_UPKEEP_ARCHIVE = 2, /* Moves the oldest instants out of the active timeline. */
    HL_UPKEEP_CLUSTER = 3, /* Merges small file groups, and sorts them if the options name an order. */
} hl_upkeep_service;

typedef enum hl_upkeep_stage {
    HL_UPKEEP_RUNNING = 0,
    HL_UPKEEP_DONE = 1,    /* Once for each plan that was carried out. */
    HL_UPKEEP_PLANNED = 2, /* The one report of a dry run that finds something to do. */
} hl_upkeep_stage;

/* Fields are only ever added at the end. */
typedef struct hl_upkeep_progress {
    hl_upkeep_stage stage;
    double fraction_done;
    const char *instant;  /* NULL if the plan has none. */
    uint64_t units;       /* File groups; in archiving, instants. */
    uint64_t input_files; /* What is merged, removed or archived. */
    uint64_t input_bytes;
    uint64_t output_files; /* Once done: what was written. */
    uint64_t output_bytes;
    const char *const *input_paths; /* In a dry run: `input_files` paths within the table. */
} hl_upkeep_progress;

/* Called on the caller's thread. `progress` is borrowed for the call. */
typedef struct hl_upkeep_observer {
    void (*report)(void *context, const hl_upkeep_progress *progress);
    void *context;
} hl_upkeep_observer;

/* Finishes the service's pending plans, and then does all that there is to do. `observer` may be NULL; it hears nothing
 * if there is nothing to do. */
HL_PUBLIC HL_MUST_USE hl_status hl_upkeep_run(const char *location, const hl_options *options,
                                              hl_upkeep_service service, const hl_upkeep_observer *observer,
                                              hl_error *err);

/* Room for an instant as text. */
#define HL_INSTANT_SIZE 24

/* Shields the files of the commit `instant` from cleaning; of the newest commit, if it is NULL. `saved` gets the
 * commit's time. Takes the option `comment`. */
HL_PUBLIC HL_MUST_USE hl_status hl_savepoint_create(const char *location, const hl_options *options,
                                                    const char *instant, char saved[HL_INSTANT_SIZE], hl_error *err);
HL_PUBLIC HL_MUST_USE hl_status hl_savepoint_delete(const char *location, const hl_options *options,
                                                    const char *instant, hl_error *err);

/* A row for each: instant, saved_at, saved_by, files and comment. It takes no lock. The caller releases `out`, which is
 * left released on failure. */
HL_PUBLIC HL_MUST_USE hl_status hl_savepoint_list(const char *location, const hl_options *options,
                                                  struct ArrowArrayStream *out, hl_error *err);

/* The next two take the Kafka offsets back with the data. What cannot be carried through is refused with nothing
 * changed; what is interrupted is finished by the next writer. *undone is the number of writes undone. */

/* Undoes the newest commit, with the table services that followed it, or an unfinished write. */
HL_PUBLIC HL_MUST_USE hl_status hl_rollback_commit(const char *location, const hl_options *options, const char *instant,
                                                   uint64_t *undone, hl_error *err);

/* Undoes all writes after the commit `instant`. */
HL_PUBLIC HL_MUST_USE hl_status hl_restore(const char *location, const hl_options *options, const char *instant,
                                           uint64_t *undone, hl_error *err);

#ifdef __cplusplus
}
#endif

#endif
