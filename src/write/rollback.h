#ifndef HL_WRITE_ROLLBACK_H
#define HL_WRITE_ROLLBACK_H

#include "write/instant_files.h"
#include "write/journal.h"

/* Undoes a write, finished or not, under a rollback instant. Its files go before it leaves the timeline, since a file
 * without an instant would in time count as committed. One that is interrupted is finished by hl_recover. */
HL_MUST_USE hl_status hl_rollback(hl_journal *journal, const hl_instant *target, hl_error *err);

/* Removes or cancels the data of `target`, leaving the timeline alone. `by` is the instant in whose name blocks are
 * cancelled; it may be NULL for a compaction or clustering, which write no logs. */
HL_MUST_USE hl_status hl_undo_files(hl_table *table, const hl_time *target, const hl_time *by,
                                    const hl_instant_files *files, hl_error *err);

/* Finishes pending rollbacks and restores, and rolls back the writes that a dead writer left. Pending services stay,
 * for their plans to be run again. Only during a turn in which no other engine is live. */
HL_MUST_USE hl_status hl_recover(hl_journal *journal, hl_error *err);

#endif
