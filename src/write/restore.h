#ifndef HL_WRITE_RESTORE_H
#define HL_WRITE_RESTORE_H

/* Undoing several writes as one step. Once the restore instant is requested, it is carried through, if need be by the
 * next writer. */

#include "write/journal.h"

/* Undoes `writes`, finished or not, which must be all that follow `target`, oldest first. */
HL_MUST_USE hl_status hl_restore_writes(hl_journal *journal, const hl_time *target, const hl_timeline *writes,
                                        hl_error *err);

/* Finishes a restore that was interrupted, if there is one. No rollback may be pending. */
HL_MUST_USE hl_status hl_restore_resume(hl_journal *journal, hl_error *err);

#endif
