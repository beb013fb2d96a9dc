#ifndef HL_WRITE_LOCKS_H
#define HL_WRITE_LOCKS_H

/* The locks by which Hoodlet's processes share a table. One that holds the turn waits for no other lock. */

#include "table/table.h"

#define HL_LOCKS_DIR HL_OWN_DIR "/locks"

/* Where Java's storage-based provider keeps its lease, which on S3 is also our turn. */
#define HL_JAVA_LEASE_DIR ".hoodie/.locks"

/* The right to run a service. A pending plan is abandoned exactly when nobody holds this. */
typedef enum hl_claim {
    HL_CLAIM_COMPACTION,
    HL_CLAIM_CLUSTERING,
    HL_CLAIM_CLEANING,
    HL_CLAIM_ARCHIVING,
    HL_CLAIM_COUNT,
} hl_claim;

/* Whether the store is one on which Java locks by a lease, and not by a file. */
bool hl_turn_is_javas_lease(const hl_storage *storage);

/* The right to change the timeline. It waits for as long as a live holder has it, saying so. */
HL_MUST_USE hl_status hl_turn_await(hl_storage *storage, hl_lock **out, hl_error *err);

/* *out is NULL if another process has it. */
HL_MUST_USE hl_status hl_claim_try(hl_storage *storage, hl_claim claim, hl_lock **out, hl_error *err);
HL_MUST_USE hl_status hl_claim_await(hl_storage *storage, hl_claim claim, hl_lock **out, hl_error *err);

/* Accepts a NULL lock, and leaves one. */
void hl_lock_release(hl_lock **lock);

#endif
