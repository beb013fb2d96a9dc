#ifndef HL_STORAGE_FORESIGHT_H
#define HL_STORAGE_FORESIGHT_H

/* The ends of data files, and all of small ones, fetched before they are opened and kept for the next opening. Any
 * thread. */

#include "storage/remote.h"

typedef struct hl_foresight hl_foresight;

/* The caller owns the result. */
hl_foresight *hl_foresight_new(hl_remote *remote, size_t memory_bytes);

/* Starts to fetch it, if there is room. A failure shows when it is opened. */
void hl_foresight_add(hl_foresight *foresight, const char *path, uint64_t size);

/* Follows every listing. Data files only grow, so a name and a size say what one holds, but after a rollback a log's
 * name can be used again. Whoever learns of that has listed the timeline. */
void hl_foresight_expire(hl_foresight *foresight);

HL_MUST_USE hl_status hl_foresight_open(hl_foresight *foresight, const char *path, uint64_t size, hl_input **out,
                                        hl_error *err);

void hl_foresight_free(hl_foresight *foresight);

#endif
