#include "write/journal.h"

#include "base/log.h"
#include "storage/overlap.h"
#include "table/cut_times.h"
#include "write/markers.h"
#include "write/metadata/keeper.h"
#include "write/streams.h"

hl_status hl_journal_lock(hl_journal *journal, hl_storage *storage, hl_error *err)
{
    return journal->lock ? HL_OK : hl_streams_exclude(storage, &journal->lock, err);
}

static hl_status record(hl_journal *journal, const hl_instant *instant, const json_t *content, hl_error *err)
{
    hl_status status = hl_instant_write(journal->table, instant, content, err);
    if (status == HL_OK)
        hl_timeline_put(&journal->timeline, instant);
    return status;
}

hl_status hl_journal_request(hl_journal *journal, hl_action action, const json_t *plan, hl_instant *out, hl_error *err)
{
    *out = (hl_instant){.action = action, .state = HL_STATE_REQUESTED};
    hl_status status = hl_timeline_next_time(journal->table, &journal->timeline, journal->clock, &out->time, err);
    if (status == HL_OK && action <= HL_ACTION_REPLACECOMMIT)
        status = hl_heartbeat_start(journal->table->storage, &out->time, &journal->heartbeat, err);
    return status == HL_OK ? record(journal, out, plan, err) : status;
}

hl_status hl_journal_start(hl_journal *journal, hl_instant *instant, const json_t *content, hl_error *err)
{
    if (instant->state == HL_STATE_INFLIGHT)
        return HL_OK;
    instant->state = HL_STATE_INFLIGHT;
    return record(journal, instant, content, err);
}

static bool is_inflight(const hl_timeline *timeline, const hl_instant *instant)
{
    for (const hl_instant *known = timeline->items; known != timeline->items + timeline->count; known++)
        if (known->action == instant->action && hl_time_compare(&known->time, &instant->time) == 0)
            return known->state == HL_STATE_INFLIGHT;
    return false;
}

static hl_status tidy_part(void *context, size_t part, hl_error *err)
{
    hl_journal *journal = context;
    if (part)
        return hl_markers_remove_own(journal->table, &journal->last_commit_time, err);
    hl_pulse_stop(&journal->heartbeat, true);
    return HL_OK;
}

hl_status hl_journal_complete(hl_journal *journal, hl_instant *instant, const json_t *metadata, hl_error *err)
{
    if (!is_inflight(&journal->timeline, instant))
        return hl_fail(err, HL_CONFLICT, "another engine has finished or undone the instant %s of %s",
                       instant->time.text, journal->table->storage->location);
    hl_time earliest;
    hl_status status = hl_keeper_commit(journal->keeper, instant, metadata, &earliest, err);
    if (status != HL_OK)
        return status;
    instant->state = HL_STATE_COMPLETED;
    instant->is_completion_stored = journal->table->dialect.has_completion_times;
    hl_outlast_start_second(journal->table, journal->clock, instant);
    status = journal->turn ? journal->turn->check(journal->turn, err) : HL_OK;
    if (status == HL_OK)
        status = hl_timeline_next_time(journal->table, &journal->timeline, journal->clock, &instant->completed, err);
    if (hl_time_compare(&earliest, &instant->completed) > 0)
        instant->completed = earliest;
    if (status == HL_OK)
        status = record(journal, instant, metadata, err);
    if (status != HL_OK || !hl_action_writes_data(instant->action))
        return status;
    json_decref(journal->last_commit);
    journal->last_commit = json_incref((json_t *)metadata);
    journal->last_commit_time = instant->time;
    /* The commit stands either way, and the next start sweeps up. */
    hl_error sweep_err;
    if (hl_storage_each(journal->table->storage, 2, tidy_part, journal, &sweep_err) != HL_OK)
        hl_log(HL_LOG_WARNING, "%s", sweep_err.message);
    return status;
}

hl_status hl_journal_retract(hl_journal *journal, const hl_instant *instant, hl_state state, hl_error *err)
{
    hl_instant rest = *instant; /* A copy, as `instant` may lie in the timeline. */
    hl_status status = hl_keeper_retract(journal->keeper, &rest, err);
    for (int removed = (int)rest.state; status == HL_OK && removed >= (int)state; removed--)
        status = hl_instant_remove(journal->table, &rest, (hl_state)removed, err);
    if (status != HL_OK)
        return status;
    hl_timeline *timeline = &journal->timeline;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].action != rest.action || hl_time_compare(&timeline->items[i].time, &rest.time) != 0)
            timeline->items[kept++] = timeline->items[i];
    timeline->count = kept;
    if (state != HL_STATE_REQUESTED)
        hl_timeline_put(
            timeline, &(hl_instant){.time = rest.time, .action = rest.action, .state = HL_MIN(rest.state, state - 1)});
    return HL_OK;
}

static void leave_out(hl_timeline *timeline, const hl_timeline *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++)
        if (!hl_timeline_find(unwanted, &timeline->items[i].time))
            timeline->items[kept++] = timeline->items[i];
    timeline->count = kept;
}

void hl_journal_retire(hl_journal *journal, const hl_timeline *instants)
{
    for (size_t i = 0; i < instants->count; i++)
        hl_timeline_put(&journal->retired, &instants->items[i]);
    leave_out(&journal->timeline, instants);
}

hl_status hl_journal_read_commit(const hl_journal *journal, const hl_instant *instant, json_t **out, hl_error *err)
{
    bool is_at_hand = journal->last_commit && hl_time_compare(&instant->time, &journal->last_commit_time) == 0;
    *out = is_at_hand ? json_incref(journal->last_commit) : NULL;
    return is_at_hand ? HL_OK : hl_instant_read(journal->table, instant, HL_STATE_COMPLETED, out, err);
}

bool hl_timelines_agree(const hl_timeline *a, const hl_timeline *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (hl_time_compare(&a->items[i].time, &b->items[i].time) != 0 || a->items[i].state != b->items[i].state)
            return false;
    return true;
}

hl_status hl_journal_list(const hl_journal *journal, hl_timeline *out, hl_error *err)
{
    if (journal->timeline.count) {
        hl_status status = hl_timeline_list(journal->table, out, err);
        leave_out(out, &journal->retired);
        if (status != HL_OK || hl_timelines_agree(&journal->timeline, out))
            return status;
    }
    /* Another process may be archiving. */
    hl_status status = hl_timeline_load(journal->table, out, err);
    leave_out(out, &journal->retired);
    return status;
}

void hl_journal_free(hl_journal *journal)
{
    hl_keeper_free(journal->keeper);
    hl_vec_free(&journal->timeline);
    hl_vec_free(&journal->retired);
    json_decref(journal->last_commit);
    hl_table_free(journal->table);
    hl_lock_release(&journal->lock);
    *journal = (hl_journal){0};
}
