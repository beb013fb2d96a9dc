#ifndef HL_WRITE_TURN_H
#define HL_WRITE_TURN_H

/* Sharing the table. Rows are read and routed without a lock. The timeline changes only during a turn, which begins by
 * catching up with what others have done. hl_writer_take_turn is in writer.h. */

#include "write/locks.h"
#include "write/pulse.h"
#include "write/writer.h"

/* A zeroed one holds nothing. */
typedef struct hl_turn {
    int depth; /* Turns nest. */
    int64_t looked_us;
    hl_entries heartbeats; /* As of the last look that found something pending. */
    char *stored_schema;   /* The table's, as last read or committed here; NULL if it has none. */

    bool meets_java;      /* The options say so, or a heartbeat has shown it. */
    hl_time java_instant; /* One that is live, if any is. */
    hl_storage *java_lock_folder;
    hl_pulse *java_lock;

    bool reserves;    /* Each batch takes its turn at its first row, */
    bool is_reserved; /* and this one has. */
    bool must_forget; /* Other partitions have changed under the commit in progress. */
    bool is_outdated; /* The last failure was another writer's doing, and a new writer can try again. */
    bool is_broken;   /* Catching up failed half way. */
    bool has_committed;
    bool has_yielded; /* To another process, which has the claim `awaited`. */
    hl_claim awaited;

    hl_lock *claims[HL_CLAIM_COUNT]; /* Those of hl_writer_hold_still. */
    bool runs[HL_CLAIM_COUNT];       /* A job of this process has the claim. */
    hl_lock *letters_lock;
} hl_turn;

/* Takes the locks that the writer keeps for life, and then its first turn, without looking at the table. */
HL_MUST_USE hl_status hl_turn_begin_first(hl_writer *writer, hl_error *err);

/* Loads the timeline during the first turn. */
HL_MUST_USE hl_status hl_turn_first_look(hl_writer *writer, hl_error *err);

/* Rolls back what dead writers left, during a turn. */
HL_MUST_USE hl_status hl_turn_recover(hl_writer *writer, hl_error *err);

/* Before a batch's first row. */
HL_MUST_USE hl_status hl_turn_begin_batch(hl_writer *writer, hl_error *err);

/* Ends the turn that the commit took, and the one that its first row may have. */
void hl_turn_end_batch(hl_writer *writer, bool is_committed);

/* Before `own` completes: HL_CONFLICT if an engine that did not wait for the turn has changed the table's files. */
HL_MUST_USE hl_status hl_turn_confirm(hl_writer *writer, const hl_time *own, hl_error *err);

/* For a change that cannot go beside the pending plan of `instant`. If another process is running that service, it ends
 * the turn and fails as outdated; hl_writer_should_retry then waits for the service. */
HL_MUST_USE hl_status hl_turn_yield_to(hl_writer *writer, hl_claim claim, const hl_time *instant, hl_error *err);

/* HL_CONFLICT, naming the instant, if another engine was live when the turn began. */
HL_MUST_USE hl_status hl_turn_check_no_java(const hl_writer *writer, hl_error *err);

/* Removes the half-made files of dead processes, unless a service elsewhere may be making some. */
HL_MUST_USE hl_status hl_turn_sweep_drafts(hl_writer *writer, hl_error *err);

void hl_turn_release_claims(hl_writer *writer);

/* Keeps every service still and takes a turn, until the writer is freed. */
HL_MUST_USE hl_status hl_writer_hold_still(hl_writer *writer, hl_error *err);

/* Whether the failure may come of another process's cleaning or archiving, which remove files without a turn. */
bool hl_turn_has_lost_file(hl_writer *writer, hl_status status);

/* Releases all but the journal's own lock. */
void hl_turn_free(hl_writer *writer);

#endif
