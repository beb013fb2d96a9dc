#ifndef HL_READ_PREFETCH_H
#define HL_READ_PREFETCH_H

/* Several cursors of one scan behind one consumer. Each stays at most two batches ahead of it. */

#include "read/scan.h"

typedef struct hl_prefetch hl_prefetch;

/* Borrows `scan`, which must outlive it. With one thread, rows are read only when they are asked for. */
hl_prefetch *hl_prefetch_new(hl_scan *scan, size_t threads);

/* Fills *out, which is zeroed, with the next rows; none at the end. One thread at a time. */
HL_MUST_USE hl_status hl_prefetch_next(hl_prefetch *prefetch, hl_batch *out, hl_error *err);

/* Waits only for the batches in progress. Accepts NULL. */
void hl_prefetch_free(hl_prefetch *prefetch);

#endif
