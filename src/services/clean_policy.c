#include "services/clean_policy.h"

#include "services/inventory.h"

enum {
    HOUR_MS = 3600000
};

typedef HL_VEC(hl_time) times;

static hl_time earlier(hl_time a, hl_time b)
{
    return hl_time_compare(&a, &b) <= 0 ? a : b;
}

static hl_time nth_newest_commit(const hl_timeline *timeline, size_t wanted)
{
    hl_time found = {0};
    for (size_t i = timeline->count, seen = 0; i-- > 0;) {
        if (!hl_instant_is_completed_write(&timeline->items[i]))
            continue;
        if (++seen > wanted)
            return found;
        found = timeline->items[i].time;
    }
    return (hl_time){0};
}

/* Failing that, the newest. If the active timeline begins within the period, archived commits may lie in it too, and
 * its start stands in for the first of them. */
static hl_time first_commit_within(const hl_journal *journal, int64_t period_ms, bool goes_by_completion)
{
    const hl_time start = hl_time_from_ms(journal->table, journal->clock->now_ms(journal->clock) - period_ms);
    hl_time last = {0};
    for (size_t i = 0; i < journal->timeline.count; i++) {
        const hl_instant *instant = &journal->timeline.items[i];
        if (!hl_instant_is_completed_write(instant))
            continue;
        if (hl_time_compare(goes_by_completion ? &instant->completed : &instant->time, &start) >= 0)
            return hl_time_is_set(&last) ? instant->time : earlier(instant->time, start);
        last = instant->time;
    }
    return last;
}

hl_time hl_clean_boundary(const hl_writer *writer)
{
    const hl_lifetimes *lifetimes = &writer->lifetimes;
    const hl_journal *journal = &writer->journal;
    if (lifetimes->policy == HL_KEEP_VERSIONS)
        return (hl_time){0};
    if (lifetimes->policy == HL_KEEP_HOURS)
        return first_commit_within(journal, (int64_t)lifetimes->retained * HOUR_MS, false);
    hl_time boundary = nth_newest_commit(&journal->timeline, lifetimes->retained);
    return lifetimes->grace_ms ? earlier(boundary, first_commit_within(journal, lifetimes->grace_ms, true)) : boundary;
}

/* Savepoints and pending writes, plans among them, each need the table as it was at their time. */
static times find_needed_times(const hl_timeline *timeline)
{
    times needed = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action == HL_ACTION_SAVEPOINT ||
            (hl_action_writes_data(instant->action) && instant->state != HL_STATE_COMPLETED))
            hl_vec_push(&needed, instant->time);
    }
    return needed;
}

static bool is_any_between(const times *needed, const hl_time *first, const hl_time *end)
{
    for (size_t i = 0; i < needed->count; i++)
        if (hl_time_compare(first, &needed->items[i]) <= 0 && hl_time_compare(&needed->items[i], end) < 0)
            return true;
    return false;
}

typedef struct rules {
    const hl_time *boundary; /* NULL where versions count. */
    size_t versions;
    times needed;
} rules;

/* A slice is in use from its own time until the next slice's, or until its group is replaced. Like Java, we keep the
 * one that was in use just before the boundary. */
static void choose_in_group(const rules *self, const hl_stored_group *group, hl_written_files *out)
{
    const hl_stored_file *files = group->files.items;
    bool is_replaced = hl_time_is_set(&group->replaced);
    size_t slices_left = 0;
    for (size_t at = 0; !self->boundary && at < group->files.count; at = hl_stored_group_slice_end(group, at))
        slices_left++;
    for (size_t start = 0, end; start < group->files.count; start = end, slices_left--) {
        end = hl_stored_group_slice_end(group, start);
        const hl_time *ended = end < group->files.count ? &files[end].time : &group->replaced;
        if (!hl_time_is_set(ended) || (self->boundary ? hl_time_compare(ended, self->boundary) >= 0
                                                      : !is_replaced && slices_left <= self->versions))
            return;
        /* A first slice of logs alone began with its first commit, before the time that its logs bear here. */
        if (is_any_between(&self->needed, files[start].is_log ? &(hl_time){0} : &files[start].time, ended))
            continue;
        for (size_t i = start; i < end; i++)
            hl_vec_push(out, (hl_written_file){hl_text_copy(group->partition->path), hl_text_copy(files[i].name),
                                               files[i].size});
    }
}

hl_status hl_clean_choose(const hl_service_request *request, const hl_time *boundary, hl_written_files *out,
                          uint64_t *groups, hl_error *err)
{
    hl_journal *journal = &request->writer->journal;
    const hl_lifetimes *lifetimes = &request->writer->lifetimes;
    hl_inventory *inventory = request->inventory;
    rules self = {lifetimes->policy == HL_KEEP_VERSIONS ? NULL : boundary, lifetimes->retained};
    *groups = 0;
    if (self.boundary && !hl_time_is_set(boundary))
        return HL_OK;
    hl_status status = hl_inventory_refresh(inventory, journal, err);
    if (status == HL_OK && request->is_by_hand)
        status = hl_inventory_doubt_all(inventory, journal, err);
    if (status == HL_OK)
        status = hl_inventory_list(inventory, journal, self.boundary, err);
    if (status != HL_OK)
        return status;
    hl_inventory_tidy(inventory, self.boundary ? 1 : self.versions);
    self.needed = find_needed_times(&journal->timeline);
    for (size_t i = 0; i < inventory->watched.count; i++) {
        size_t before = out->count;
        choose_in_group(&self, inventory->watched.items[i], out);
        *groups += out->count > before;
    }
    hl_vec_free(&self.needed);
    return HL_OK;
}
