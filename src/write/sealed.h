#ifndef HL_WRITE_SEALED_H
#define HL_WRITE_SEALED_H

/* A commit whose files are written and on their way to storage. The layout and the key directory already have it, so
 * the next rows can be routed meanwhile; the timeline does not, so none of its file groups may be read. */

#include "storage/overlap.h"
#include "write/writer.h"

/* A zeroed one is complete. */
typedef struct hl_sealed_commit {
    json_t *metadata; /* NULL once it has completed or failed. Until then it has a turn. */
    hl_instant instant;
    hl_uploads uploads;
    hl_commit_summary summary;
    hl_error failure;
} hl_sealed_commit;

/* Completes it, unless that has been tried, and returns the outcome of that try. */
HL_MUST_USE hl_status hl_sealed_settle(hl_writer *writer, hl_error *err);

/* For foreseeing what will be due after it. */
static inline bool hl_sealed_counts_as_completed(const hl_sealed_commit *sealed, const hl_instant *instant)
{
    return instant->state == HL_STATE_COMPLETED ||
           (sealed->metadata && hl_time_compare(&sealed->instant.time, &instant->time) == 0);
}

/* Waits for its files, and leaves it for the next writer to roll back. */
void hl_sealed_abandon(hl_sealed_commit *sealed);

#endif
