#include "read/overtaken.h"

#include "table/retention.h"

static bool is_pending(const hl_timeline *timeline, const hl_time *time)
{
    const hl_instant *instant = hl_timeline_find(timeline, time);
    return instant && instant->state != HL_STATE_COMPLETED;
}

static bool is_in_range(const hl_snapshot *snapshot, const hl_instant *instant)
{
    const hl_time *as_of = hl_snapshot_as_of(snapshot);
    return hl_action_writes_data(instant->action) && (!as_of || hl_time_compare(&instant->time, as_of) <= 0);
}

static bool has_lost_commit(const hl_snapshot *snapshot, const hl_timeline *now)
{
    const hl_timeline *then = &snapshot->timeline;
    for (const hl_instant *at = then->items; at != then->items + then->count; at++)
        if (is_in_range(snapshot, at) && at->state == HL_STATE_COMPLETED && !hl_timeline_is_committed(now, &at->time))
            return true;
    return false;
}

/* The commit whose files the snapshot reads. Where a compaction has completed since, they are those from before it. */
static hl_time find_needed(const hl_snapshot *snapshot, const hl_timeline *now)
{
    const hl_timeline *then = &snapshot->timeline;
    hl_time needed = snapshot->as_of;
    for (const hl_instant *at = then->items; at != then->items + then->count; at++) {
        if (is_in_range(snapshot, at) && at->state == HL_STATE_COMPLETED)
            needed = at->time;
        else if (is_in_range(snapshot, at) && at->action >= HL_ACTION_COMPACTION && !is_pending(now, &at->time))
            break;
    }
    return needed;
}

/* A clean that the snapshot knows was planned to leave its files. */
static bool may_be_cleaned(const hl_snapshot *snapshot, const hl_timeline *now, const hl_time *needed)
{
    for (const hl_instant *at = now->items; at != now->items + now->count; at++)
        if (at->action == HL_ACTION_CLEAN && !hl_timeline_find(&snapshot->timeline, &at->time))
            return true;
    return hl_timeline_find(&snapshot->timeline, needed) && !hl_timeline_find(now, needed);
}

hl_status hl_snapshot_check_not_overtaken(const hl_snapshot *snapshot, hl_error *err)
{
    hl_timeline now = {0};
    hl_status status = hl_timeline_load(snapshot->table, &now, err);
    const hl_time needed = find_needed(snapshot, &now);
    bool is_undone = status == HL_OK && has_lost_commit(snapshot, &now);
    if (status == HL_OK && hl_time_is_set(&needed) && may_be_cleaned(snapshot, &now, &needed))
        status = hl_timeline_check_retained(snapshot->table, &now, &needed, err);
    hl_vec_free(&now);
    if (!is_undone && status != HL_NOT_FOUND)
        return status;
    return hl_fail(err, HL_CONFLICT, "%s was %s while this query was listing its files; run it again%s",
                   snapshot->table->storage->location, is_undone ? "rolled back" : "cleaned",
                   is_undone ? "" : ", or retain more commits");
}
