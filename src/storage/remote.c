#include "storage/remote.h"

#include "base/log.h"
#include "base/options.h"
#include "base/random.h"
#include "base/runtime.h"
#include "base/waits.h"
#include "storage/foresight.h"
#include "storage/lease.h"
#include "storage/request_counts.h"

enum {
    REQUESTS_AT_ONCE = 16,
    MIN_TRIES = 5, /* Enough to come round to each NameNode, and soon over for a mistyped address. */
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 5000,
};

void hl_remote_init(hl_remote *remote, const hl_storage_ops *storage_ops, const hl_remote_ops *ops,
                    const char *location, const hl_options *options)
{
    const hl_runtime limits = hl_runtime_limits(options);
    size_t memory_bytes = hl_runtime_share(&limits, HL_SHARE_TRANSFERS);
    remote->storage = (hl_storage){storage_ops, hl_text_copy(location), remote};
    remote->ops = ops;
    remote->waiters = hl_pool_new(REQUESTS_AT_ONCE);
    remote->errands = hl_errands_new(REQUESTS_AT_ONCE, memory_bytes / 2);
    remote->foresight = hl_foresight_new(remote, memory_bytes / 4);
    remote->leases = hl_leases_new(hl_options_number(options, "lease"));
    remote->read_ahead_bytes = HL_MAX(memory_bytes / 4 / limits.threads, HL_MIB);
    remote->timeout_ms = hl_options_number(options, "storage-timeout");
}

void hl_remote_clear(hl_remote *remote)
{
    hl_foresight_free(remote->foresight);
    hl_errands_free(remote->errands);
    hl_pool_free(remote->waiters);
    hl_leases_free(remote->leases);
    free(remote->storage.location);
}

hl_status hl_remote_check_path(const hl_remote *remote, const char *path, hl_error *err)
{
    if (!hl_path_is_inside(path))
        return hl_fail(err, HL_CORRUPT, "the path %s leads out of the table %s", path, remote->storage.location);
    return HL_OK;
}

void hl_remote_blame(const hl_remote *remote, const char *verb, const char *path, hl_error *err)
{
    hl_error_add_context(err, "cannot %s %s%s%s", verb, remote->storage.location, *path ? "/" : "", path);
}

/* Between half and all of a time that doubles, so that requests that were throttled together do not return so. */
static void pause_after(int tries)
{
    uint64_t longest_ms = HL_MIN((uint64_t)FIRST_PAUSE_MS << HL_MIN(tries - 1, 16), LONGEST_PAUSE_MS);
    hl_random random = {(uint64_t)hl_monotonic_us()};
    (tries < MIN_TRIES ? hl_sleep_ms : hl_wait_ms)((int64_t)(longest_ms - hl_random_below(&random, longest_ms / 2)));
}

static bool wait_for_another(hl_tries *tries, hl_error *err)
{
    hl_remote *remote = tries->remote;
    int64_t spent_ms = (hl_monotonic_us() - tries->start_us) / 1000;
    if (tries->count >= MIN_TRIES && (!remote->is_up || spent_ms >= remote->timeout_ms || hl_waits_are_cut_short())) {
        remote->is_up = false;
        hl_error_add_context(err, "gave up after %d tries", tries->count);
        return false;
    }
    if (tries->count == MIN_TRIES + 2)
        hl_log(HL_LOG_WARNING, "%s: %s; still trying, for as long as --storage-timeout", remote->storage.location,
               err->message);
    pause_after(tries->count);
    return true;
}

bool hl_tries_next(hl_tries *tries, hl_status *status, hl_error *err)
{
    hl_request_counts *counts = tries->remote->storage.counts;
    if (counts && tries->count && *status == HL_UNREACHABLE)
        counts->failed++;
    if (tries->count == 0)
        tries->start_us = hl_monotonic_us();
    else if (*status != HL_UNREACHABLE || !wait_for_another(tries, err))
        return false;
    *status = tries->is_fenced ? hl_leases_fence(tries->remote->leases, err) : HL_OK;
    tries->count++;
    if (counts && *status == HL_OK)
        counts->made++;
    return *status == HL_OK;
}

hl_status hl_remote_settle(hl_remote *remote, const char *path, uint64_t file_size, hl_view end, hl_status status,
                           hl_error *err)
{
    hl_buf found = {0};
    uint64_t found_size = 0;
    hl_error look_err;
    hl_status looked = remote->ops->read_end(remote, path, HL_MAX(end.size, 1), &found, &found_size, &look_err);
    bool is_ours = looked == HL_OK && found_size == file_size && (!end.size || hl_view_equal(hl_buf_view(&found), end));
    hl_buf_free(&found);
    if (is_ours)
        return HL_OK;
    /* A request that was never answered may still arrive. */
    if (status != HL_UNREACHABLE && (looked == HL_OK || looked == HL_NOT_FOUND))
        return status;
    hl_error_add_context(err, "a write may or may not have been stored, which the next run will see");
    return err->status = HL_OUTCOME_UNKNOWN;
}
