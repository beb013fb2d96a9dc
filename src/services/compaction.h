#ifndef HL_SERVICES_COMPACTION_H
#define HL_SERVICES_COMPACTION_H

/* Merging a file group's logs into a new base file. Plans are Java's, so either side can finish the other's. */

#include "write/state.h"

typedef struct hl_compaction hl_compaction;

/* On the coordinator: takes up the oldest pending plan, or else plans what is due, or all logs if `is_forced`. *out is
 * NULL if there is nothing to do. */
HL_MUST_USE hl_status hl_compaction_begin(hl_writer *writer, bool is_forced, hl_compaction **out, hl_error *err);

/* On any thread: writes the base files. */
HL_MUST_USE hl_status hl_compaction_run(hl_compaction *compaction, hl_error *err);

/* On any thread: makes a run in progress fail soon. */
void hl_compaction_cancel(hl_compaction *compaction);

/* On the coordinator, after a good run. */
HL_MUST_USE hl_status hl_compaction_complete(hl_compaction *compaction, hl_error *err);

/* Accepts NULL. The plan of one that was not completed stays pending. */
void hl_compaction_free(hl_compaction *compaction);

#endif
