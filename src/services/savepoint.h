#ifndef HL_SERVICES_SAVEPOINT_H
#define HL_SERVICES_SAVEPOINT_H

/* Savepoints: commits whose files are not cleaned, and to which the table can therefore go back. */

#include "columns/result.h"
#include "write/journal.h"

/* Of the commit at *time, or, if that is not set, of the newest, which *time then names. Asking twice is harmless. */
HL_MUST_USE hl_status hl_savepoint_add(hl_journal *journal, hl_time *time, const char *comment, hl_error *err);
HL_MUST_USE hl_status hl_savepoint_remove(hl_journal *journal, const hl_time *time, hl_error *err);

/* A row for each, oldest first. The caller frees `out`, on failure too. */
HL_MUST_USE hl_status hl_savepoints_report(hl_table *table, const hl_timeline *timeline, hl_result *out, hl_error *err);

#endif
