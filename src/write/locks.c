#include "write/locks.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/waits.h"
#include "storage/lease.h"

/* A stream that is catching up leaves only short gaps between its turns. */
enum {
    DISK_POLL_MS = 2,
    REMOTE_POLL_MS = 25,
    QUIET_WAIT_US = 2000000,
    PATIENT_AFTER_US = 30000000,
    PATIENT_POLL_MS = 200,
};

static const char *const claim_paths[HL_CLAIM_COUNT] = {
    [HL_CLAIM_COMPACTION] = HL_LOCKS_DIR "/compaction.lock",
    [HL_CLAIM_CLUSTERING] = HL_LOCKS_DIR "/clustering.lock",
    [HL_CLAIM_CLEANING] = HL_LOCKS_DIR "/cleaning.lock",
    [HL_CLAIM_ARCHIVING] = HL_LOCKS_DIR "/archiving.lock",
};

/* *out is NULL, and `err` names the holder, if it is taken. */
static hl_status try_lock(hl_storage *storage, const char *path, hl_lock **out, hl_error *err)
{
    hl_status status =
        storage->remote ? hl_lease_try(storage, path, out, err) : storage->ops->lock(storage, path, out, err);
    return status == HL_CONFLICT ? HL_OK : status;
}

static hl_status await_lock(hl_storage *storage, const char *path, const char *aim, hl_lock **out, hl_error *err)
{
    int64_t start_us = hl_monotonic_us();
    for (bool has_said = false;;) {
        hl_status status = try_lock(storage, path, out, err);
        if (status != HL_OK || *out)
            return status;
        int64_t waited_us = hl_monotonic_us() - start_us;
        if (!has_said && waited_us > QUIET_WAIT_US) {
            hl_log(HL_LOG_WARNING, "%s; waiting for %s", err->message, aim);
            has_said = true;
        }
        int64_t pause_ms = storage->remote ? REMOTE_POLL_MS : DISK_POLL_MS;
        status = hl_wait_for_lock(start_us, waited_us > PATIENT_AFTER_US ? PATIENT_POLL_MS : pause_ms, err);
        if (status != HL_OK)
            return status;
    }
}

bool hl_turn_is_javas_lease(const hl_storage *storage)
{
    return hl_text_starts_with(storage->location, "s3") || hl_text_starts_with(storage->location, "oss:");
}

hl_status hl_turn_await(hl_storage *storage, hl_lock **out, hl_error *err)
{
    const char *path =
        hl_turn_is_javas_lease(storage) ? HL_JAVA_LEASE_DIR "/table_lock.json" : HL_LOCKS_DIR "/turn.lock";
    return await_lock(storage, path, "a turn", out, err);
}

hl_status hl_claim_try(hl_storage *storage, hl_claim claim, hl_lock **out, hl_error *err)
{
    return try_lock(storage, claim_paths[claim], out, err);
}

hl_status hl_claim_await(hl_storage *storage, hl_claim claim, hl_lock **out, hl_error *err)
{
    return await_lock(storage, claim_paths[claim], "its table service to end", out, err);
}

void hl_lock_release(hl_lock **lock)
{
    if (*lock)
        (*lock)->release(*lock);
    *lock = NULL;
}
