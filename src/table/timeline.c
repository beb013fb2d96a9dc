#include "table/timeline.h"

#include "table/instant_name.h"

/* The position of the first instant at or after `time`. */
static size_t lower_bound(const hl_timeline *timeline, const hl_time *time)
{
    size_t low = 0;
    for (size_t high = timeline->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (hl_time_compare(&timeline->items[middle].time, time) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_time_at(const hl_timeline *timeline, size_t at, const hl_time *time)
{
    return at < timeline->count && hl_time_compare(&timeline->items[at].time, time) == 0;
}

/* Instants of one time are in the order of their actions, so the one that writes data comes first. */
const hl_instant *hl_timeline_find(const hl_timeline *timeline, const hl_time *time)
{
    size_t at = lower_bound(timeline, time);
    return has_time_at(timeline, at, time) ? &timeline->items[at] : NULL;
}

void hl_timeline_put(hl_timeline *timeline, const hl_instant *instant)
{
    hl_instant copy = *instant; /* It may lie in the timeline, which is about to move. */
    size_t at = lower_bound(timeline, &copy.time);
    while (has_time_at(timeline, at, &copy.time) && timeline->items[at].action < copy.action)
        at++;
    if (!has_time_at(timeline, at, &copy.time) || timeline->items[at].action != copy.action) {
        hl_vec_reserve(timeline, timeline->count + 1);
        memmove(timeline->items + at + 1, timeline->items + at, (timeline->count++ - at) * sizeof copy);
    }
    timeline->items[at] = copy;
}

hl_timeline hl_timeline_copy(const hl_timeline *timeline)
{
    hl_timeline copy = {0};
    for (size_t i = 0; i < timeline->count; i++)
        hl_vec_push(&copy, timeline->items[i]);
    return copy;
}

const hl_instant *hl_timeline_oldest_pending(const hl_timeline *timeline, hl_action action)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].action == action && timeline->items[i].state != HL_STATE_COMPLETED)
            return &timeline->items[i];
    return NULL;
}

bool hl_timeline_is_savepointed(const hl_timeline *timeline, const hl_time *time)
{
    for (size_t at = lower_bound(timeline, time); has_time_at(timeline, at, time); at++)
        if (timeline->items[at].action == HL_ACTION_SAVEPOINT)
            return true;
    return false;
}

/* Archiving may pass over a savepointed commit and take later ones, so such a commit does not mark the start. */
const hl_instant *hl_timeline_first_write(const hl_timeline *timeline)
{
    const hl_instant *first = NULL;
    for (size_t i = 0; i < timeline->count; i++) {
        if (!hl_action_writes_data(timeline->items[i].action))
            continue;
        first = &timeline->items[i];
        if (!hl_timeline_is_savepointed(timeline, &first->time))
            break;
    }
    return first;
}

bool hl_timeline_is_committed(const hl_timeline *timeline, const hl_time *time)
{
    const hl_instant *instant = hl_timeline_find(timeline, time);
    if (instant && hl_action_writes_data(instant->action))
        return instant->state == HL_STATE_COMPLETED;
    const hl_instant *first = hl_timeline_first_write(timeline);
    return first && hl_time_compare(time, &first->time) < 0;
}

/* Files of one instant may name two actions: a compaction is requested, and a commit completes. */
static void add_file(const hl_table *table, hl_timeline *timeline, hl_instant file)
{
    const char *completed_name = hl_action_name(table, file.action, HL_STATE_COMPLETED);
    for (size_t at = lower_bound(timeline, &file.time); has_time_at(timeline, at, &file.time); at++) {
        hl_instant *known = &timeline->items[at];
        if (strcmp(hl_action_name(table, known->action, HL_STATE_COMPLETED), completed_name) != 0)
            continue;
        hl_action requested = HL_MAX(known->action, file.action);
        if (file.state > known->state)
            *known = file;
        known->action = requested;
        return;
    }
    hl_timeline_put(timeline, &file);
}

/* In layout 1, only its plan tells a clustering from an overwrite. */
static hl_status recognize_clustering(hl_table *table, hl_instant *instant, hl_error *err)
{
    json_t *request = NULL;
    hl_status status = hl_instant_read(table, instant, HL_STATE_REQUESTED, &request, err);
    if (json_is_object(json_object_get(request, "clusteringPlan")))
        instant->action = HL_ACTION_CLUSTERING;
    json_decref(request);
    return status == HL_NOT_FOUND ? HL_OK : status; /* Rolled back since the listing. */
}

/* S3 keeps times in whole seconds, by which a quick commit would end before it began. */
static hl_time completion_of(const hl_table *table, const hl_time *start, int64_t modified_ms)
{
    hl_time modified = hl_time_from_ms(table, modified_ms);
    hl_time latest = hl_time_from_ms(table, modified_ms + 999);
    bool is_cut =
        modified_ms % 1000 == 0 && hl_time_compare(&modified, start) < 0 && hl_time_compare(start, &latest) <= 0;
    return is_cut ? *start : modified;
}

hl_status hl_timeline_list(hl_table *table, hl_timeline *out, hl_error *err)
{
    hl_entries entries = {0};
    hl_timeline timeline = {0};
    hl_status status = table->storage->ops->list(table->storage, table->dialect.timeline_dir, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        hl_instant file;
        if (entries.items[i].is_dir || !hl_instant_name_parse(entries.items[i].name, &file))
            continue;
        if (file.state == HL_STATE_COMPLETED && !file.is_completion_stored)
            file.completed = completion_of(table, &file.time, entries.items[i].modified_ms);
        add_file(table, &timeline, file);
    }
    for (size_t i = 0; status == HL_OK && !table->dialect.has_completion_times && i < timeline.count; i++)
        if (timeline.items[i].action == HL_ACTION_REPLACECOMMIT && timeline.items[i].state != HL_STATE_COMPLETED)
            status = recognize_clustering(table, &timeline.items[i], err);
    hl_entries_free(&entries);
    if (status != HL_OK) {
        hl_vec_free(&timeline);
        return status;
    }
    hl_vec_free(out);
    *out = timeline;
    return HL_OK;
}

static hl_status probe(hl_table *table, const hl_instant *instant, hl_state state, hl_error *err)
{
    char *path = hl_instant_path(table, instant, state);
    hl_input *file = NULL;
    hl_status status = table->storage->ops->open(table->storage, path, &file, err);
    hl_input_close(file);
    free(path);
    return status;
}

static bool has_later_commit(const hl_timeline *timeline, const hl_instant *instant)
{
    while (++instant != timeline->items + timeline->count)
        if (hl_instant_is_completed_write(instant))
            return true;
    return false;
}

hl_status hl_timeline_drop_archived(hl_table *table, hl_timeline *timeline, hl_error *err)
{
    for (;;) {
        const hl_instant *first = hl_timeline_first_write(timeline);
        if (!first || !has_later_commit(timeline, first))
            return HL_OK;
        hl_status status = probe(table, first, first->state, err);
        if (status == HL_NOT_FOUND && first->state == HL_STATE_INFLIGHT)
            status = probe(table, first, HL_STATE_REQUESTED, err);
        if (status != HL_NOT_FOUND)
            return status;
        size_t at = (size_t)(first - timeline->items);
        memmove(timeline->items + at, timeline->items + at + 1, (--timeline->count - at) * sizeof *first);
    }
}

/* A listing takes time, so it may hold a commit that was then archived and lack a later one, which would pass for
 * rolled back. Archiving goes oldest first, so the listing is true from the first write that is still there. */
hl_status hl_timeline_load(hl_table *table, hl_timeline *out, hl_error *err)
{
    hl_status status = hl_timeline_list(table, out, err);
    return status == HL_OK ? hl_timeline_drop_archived(table, out, err) : status;
}
