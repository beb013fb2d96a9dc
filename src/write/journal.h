#ifndef HL_WRITE_JOURNAL_H
#define HL_WRITE_JOURNAL_H

/* The timeline as this writer knows it. Every change to it goes through here, on the coordinator's thread and during a
 * turn (turn.h), so the copy in memory stays true until the turn ends. */

#include "write/locks.h"
#include "write/pulse.h"

/* A zeroed one is safe to free. */
typedef struct hl_journal {
    hl_table *table; /* Owned; NULL until the table exists. */
    hl_lock *lock;   /* HL_WRITER_LOCK or a stream's own, if this writer needs one. */
    hl_lock *turn;
    hl_pulse *heartbeat;      /* Of the write in progress. */
    struct hl_keeper *keeper; /* Owned. It hears of each completion and retraction first. */
    hl_timeline timeline;
    hl_clock *clock;
    hl_timeline retired; /* Instants that the archive holds, and whose active files may still be there. */
    json_t *last_commit; /* The metadata of the write that completed last here, */
    hl_time last_commit_time;
} hl_journal;

/* Takes HL_WRITER_LOCK, unless it is held already. */
HL_MUST_USE hl_status hl_journal_lock(hl_journal *journal, hl_storage *storage, hl_error *err);

/* Draws a new time and writes the requested file; `plan` may be NULL. */
HL_MUST_USE hl_status hl_journal_request(hl_journal *journal, hl_action action, const json_t *plan, hl_instant *out,
                                         hl_error *err);

/* Writes the inflight file, unless an earlier run did; `content` may be NULL. */
HL_MUST_USE hl_status hl_journal_start(hl_journal *journal, hl_instant *instant, const json_t *content, hl_error *err);

/* Writes the completed file, and then removes the instant's markers. */
HL_MUST_USE hl_status hl_journal_complete(hl_journal *journal, hl_instant *instant, const json_t *metadata,
                                          hl_error *err);

/* Removes the instant's files for `state` and all later states, newest first. From HL_STATE_REQUESTED, it is gone. */
HL_MUST_USE hl_status hl_journal_retract(hl_journal *journal, const hl_instant *instant, hl_state state, hl_error *err);

/* Takes archived instants off the timeline. Any thread may then erase their files with hl_timeline_erase, after which
 * the coordinator empties `retired`. */
void hl_journal_retire(hl_journal *journal, const hl_timeline *instants);

/* The metadata of a completed write, which must not be changed; the caller releases it. Any thread may call it while
 * the coordinator waits. */
HL_MUST_USE hl_status hl_journal_read_commit(const hl_journal *journal, const hl_instant *instant, json_t **out,
                                             hl_error *err);

/* Replaces *out by the timeline as it is stored, less what has been retired. */
HL_MUST_USE hl_status hl_journal_list(const hl_journal *journal, hl_timeline *out, hl_error *err);

/* Whether they hold the same instants in the same states. */
bool hl_timelines_agree(const hl_timeline *a, const hl_timeline *b);

void hl_journal_free(hl_journal *journal);

#endif
