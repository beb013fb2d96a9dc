#include "read/follow.h"

#include "base/options.h"
#include "read/row_stream.h"
#include "read/snapshot.h"
#include "table/archive.h"

/* It remembers which commits it has shown, and not a position: times say nothing sure of the order of completion. */
struct hl_follower {
    hl_options *options;
    hl_runtime runtime;
    hl_storage *storage;
    hl_query query;
    size_t rows_left;
    struct ArrowArrayStream backlog; /* What was there at the start, until it is handed over. */
    hl_timeline seen;                /* Only those that are still active. */
    hl_time newest_seen;
};

static void mark_seen(hl_follower *self, const hl_instant *commit)
{
    hl_timeline_put(&self->seen, commit);
    if (hl_time_compare(&commit->time, &self->newest_seen) > 0)
        self->newest_seen = commit->time;
}

/* Takes `snapshot`. */
static hl_status stream_changes(hl_follower *self, hl_snapshot *snapshot, struct ArrowArrayStream *out, hl_error *err)
{
    snapshot->is_incremental = true;
    snapshot->is_read_optimized = self->query.is_read_optimized;
    hl_status status = hl_snapshot_plan(snapshot, err);
    if (status == HL_OK)
        return hl_row_stream_over(snapshot, self->options, &self->rows_left, out, err);
    hl_snapshot_free(snapshot);
    return status;
}

/* Without a `begin` the backlog is empty, but opening it still shows a wrong column or table at once. */
static hl_status open_backlog(hl_follower *self, hl_error *err)
{
    hl_snapshot *snapshot = NULL;
    hl_status status = hl_snapshot_load(self->storage, &self->runtime, &snapshot, err);
    if (status == HL_OK)
        status = hl_snapshot_set_query(snapshot, &self->query, err);
    if (status != HL_OK) {
        hl_snapshot_free(snapshot);
        return status;
    }
    for (size_t i = 0; i < snapshot->timeline.count; i++)
        if (hl_instant_is_completed_write(&snapshot->timeline.items[i]))
            mark_seen(self, &snapshot->timeline.items[i]);
    status = stream_changes(self, snapshot, &self->backlog, err);
    if (status == HL_OK && !hl_time_is_set(&self->query.begin))
        self->backlog.release(&self->backlog);
    return status;
}

hl_status hl_follow_start(const char *location, const hl_options *options, hl_follower **out, hl_error *err)
{
    hl_follower *self = hl_new(hl_follower);
    self->options = hl_options_copy(options);
    self->rows_left = hl_row_stream_limit(options);
    hl_runtime_init(&self->runtime, options);
    hl_status status = hl_query_parse(options, &self->query, err);
    if (status == HL_OK && (hl_time_is_set(&self->query.as_of) || hl_time_is_set(&self->query.end)))
        status = hl_fail(err, HL_BAD_OPTION, "--follow has no end, so it does not go with --as-of or --end");
    if (status == HL_OK)
        status = hl_storage_open(location, self->options, &self->storage, err);
    if (status == HL_OK)
        status = open_backlog(self, err);
    if (status != HL_OK)
        hl_follow_stop(self);
    *out = status == HL_OK ? self : NULL;
    return status;
}

static bool is_unseen(const hl_follower *self, const hl_instant *instant)
{
    return hl_instant_is_completed_write(instant) && !hl_timeline_find(&self->seen, &instant->time);
}

static void keep_if_earlier(const hl_instant *commit, hl_instant *earliest)
{
    if (!hl_time_is_set(&earliest->time) || hl_time_compare(&commit->completed, &earliest->completed) < 0)
        *earliest = *commit;
}

/* Leaves the time of *out unset if every commit has been seen. */
static hl_status find_next(const hl_follower *self, const hl_snapshot *snapshot, hl_instant *out, hl_error *err)
{
    *out = (hl_instant){0};
    hl_timeline archive = {0};
    const hl_instant *first = hl_timeline_first_write(&snapshot->timeline);
    bool has_fallen_behind = first && hl_time_compare(&self->newest_seen, &first->time) < 0;
    hl_status status = has_fallen_behind ? hl_archive_load(snapshot->table, &archive, err) : HL_OK;
    for (size_t i = 0; !hl_time_is_set(&out->time) && i < archive.count; i++)
        if (is_unseen(self, &archive.items[i]) && hl_time_compare(&archive.items[i].time, &self->newest_seen) > 0)
            *out = archive.items[i];
    bool is_archived = hl_time_is_set(&out->time);
    for (size_t i = 0; !is_archived && i < snapshot->timeline.count; i++)
        if (is_unseen(self, &snapshot->timeline.items[i]))
            keep_if_earlier(&snapshot->timeline.items[i], out);
    hl_vec_free(&archive);
    return status;
}

/* Makes the snapshot the table as it stood when `commit` completed, and selects that commit's rows. */
static void advance_to(hl_follower *self, const hl_instant *commit, hl_snapshot *snapshot)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->seen.count; i++)
        if (hl_timeline_find(&snapshot->timeline, &self->seen.items[i].time))
            self->seen.items[kept++] = self->seen.items[i];
    self->seen.count = kept;
    mark_seen(self, commit);

    for (size_t i = 0; i < snapshot->timeline.count; i++)
        if (is_unseen(self, &snapshot->timeline.items[i]))
            snapshot->timeline.items[i].state = HL_STATE_INFLIGHT;
    snapshot->as_of = self->newest_seen;
    hl_timeline_put(&snapshot->changes.commits, commit);
}

hl_status hl_follow_poll(hl_follower *follower, struct ArrowArrayStream *out, hl_error *err)
{
    *out = follower->backlog;
    follower->backlog = (struct ArrowArrayStream){0};
    if (out->release)
        return HL_OK;

    hl_snapshot *snapshot = NULL;
    hl_instant next = {0};
    hl_status status = hl_snapshot_load(follower->storage, &follower->runtime, &snapshot, err);
    /* Compaction and clustering change no row. */
    while (status == HL_OK && (status = find_next(follower, snapshot, &next, err)) == HL_OK &&
           next.action >= HL_ACTION_COMPACTION)
        mark_seen(follower, &next);
    if (status != HL_OK || !hl_time_is_set(&next.time)) {
        hl_snapshot_free(snapshot);
        return status;
    }
    hl_timeline seen_before = hl_timeline_copy(&follower->seen);
    hl_time newest_before = follower->newest_seen;
    advance_to(follower, &next, snapshot);
    status = stream_changes(follower, snapshot, out, err);
    if (status == HL_OK) {
        hl_vec_free(&seen_before);
        return HL_OK;
    }
    /* A caller who tries again must get the same commit. */
    hl_vec_free(&follower->seen);
    follower->seen = seen_before;
    follower->newest_seen = newest_before;
    hl_error_add_context(err, "following commit %s", next.time.text);
    return status;
}

size_t hl_follow_rows_left(const hl_follower *follower)
{
    return follower->rows_left;
}

void hl_follow_stop(hl_follower *follower)
{
    if (!follower)
        return;
    if (follower->backlog.release)
        follower->backlog.release(&follower->backlog);
    hl_vec_free(&follower->seen);
    hl_storage_free(follower->storage);
    hl_runtime_free(&follower->runtime);
    hl_options_free(follower->options);
    free(follower);
}
