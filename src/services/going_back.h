#ifndef HL_SERVICES_GOING_BACK_H
#define HL_SERVICES_GOING_BACK_H

/* Rollback and restore, as people ask for them. Whatever could not be carried through is refused before the first
 * change, naming the instants that would work. *undone is the number of writes that were undone. */

#include "table/file_view.h"
#include "write/journal.h"

/* Undoes all writes after the commit at `time`. */
HL_MUST_USE hl_status hl_go_back_to(hl_journal *journal, const hl_time *time, size_t *undone, hl_error *err);

/* Undoes the write at `time`, which only table services may have followed, and those services. */
HL_MUST_USE hl_status hl_go_back_before(hl_journal *journal, const hl_time *time, size_t *undone, hl_error *err);

/* Appends the slices of the table as of an active commit, or says why the table cannot be as it was then. */
HL_MUST_USE hl_status hl_commit_find_slices(hl_journal *journal, const hl_time *time, hl_file_slices *out,
                                            hl_error *err);

#endif
