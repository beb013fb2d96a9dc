#ifndef HL_STORAGE_ERRANDS_H
#define HL_STORAGE_ERRANDS_H

/* Requests that go on while their callers work, on threads that spend their time waiting. */

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct hl_errands hl_errands;

typedef hl_status (*hl_errand)(void *context, hl_error *err);

/* Errands that are waited for together. A zeroed one is empty. Under the lock of their hl_errands. */
typedef struct hl_errand_group {
    size_t unfinished;
    hl_error failure; /* The first. */
} hl_errand_group;

/* The caller owns the result. */
hl_errands *hl_errands_new(size_t threads, size_t memory_bytes);

/* Errands start in order, so one may wait for those added before it. `held_bytes` is the memory that it frees by
 * ending; this call waits until that fits. The errand always runs. False if one of the group has failed by now. */
bool hl_errands_add(hl_errands *errands, hl_errand_group *group, size_t held_bytes, hl_errand errand, void *context);

bool hl_errands_have_ended(hl_errands *errands, const hl_errand_group *group);

HL_MUST_USE hl_status hl_errands_wait(hl_errands *errands, hl_errand_group *group, hl_error *err);

/* Waits, and drops any failure. */
void hl_errands_abandon(hl_errands *errands, hl_errand_group *group);

/* Runs what is left first. */
void hl_errands_free(hl_errands *errands);

#endif
