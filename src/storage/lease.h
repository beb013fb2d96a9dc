#ifndef HL_STORAGE_LEASE_H
#define HL_STORAGE_LEASE_H

/* Locks on remote storage, where nothing notices a holder's death: each is good until a time, which a thread keeps
 * moving on. The content is that of Java's storage-based lock provider, and also names the holder. */

#include "storage/remote.h"

/* Those held through one storage. */
typedef struct hl_leases hl_leases;

/* The caller owns the result. */
hl_leases *hl_leases_new(int64_t duration_ms);

/* All have been released. */
void hl_leases_free(hl_leases *leases);

/* HL_OK if each has time left for a request; HL_CONFLICT if one is lost. It renews one that is running out, and
 * otherwise makes no request. Any thread. */
HL_MUST_USE hl_status hl_leases_fence(hl_leases *leases, hl_error *err);

/* The `lock` of a remote storage. */
HL_MUST_USE hl_status hl_lease_take(hl_storage *storage, const char *path, hl_lock **out, hl_error *err);

/* The same, but HL_CONFLICT at once while the lease has time left and its holder is not known to be dead. */
HL_MUST_USE hl_status hl_lease_try(hl_storage *storage, const char *path, hl_lock **out, hl_error *err);

/* Who has it, without touching it. The caller owns *out, which is NULL if nobody does. */
HL_MUST_USE hl_status hl_lease_find_holder(hl_storage *storage, const char *path, char **out, hl_error *err);

#endif
