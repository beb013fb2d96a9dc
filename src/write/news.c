#include "write/news.h"

#include "table/commit.h"

enum {
    RETIRED_GROUPS_TO_KEEP = 10000
};

static void note_everywhere(hl_news *news, const hl_instant *instant)
{
    news->instant = instant->time;
    news->is_everywhere = true;
}

static void note_partitions(hl_news *news, const json_t *commit, const char *member)
{
    json_t *map = json_object_get(commit, member);
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        if (!hl_names_contain(&news->partitions, json_object_iter_key(at)))
            hl_names_add(&news->partitions, json_object_iter_key(at));
}

static hl_status note_commit(hl_table *table, const hl_instant *instant, hl_news *news, hl_error *err)
{
    json_t *commit = NULL;
    hl_status status = news->is_everywhere ? HL_OK : hl_instant_read(table, instant, HL_STATE_COMPLETED, &commit, err);
    news->instant = instant->time;
    news->is_everywhere |= status == HL_NOT_FOUND; /* It is being archived. */
    note_partitions(news, commit, "partitionToWriteStats");
    note_partitions(news, commit, "partitionToReplaceFileIds");
    json_decref(commit);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

/* Archiving goes oldest first, so while the newest commit that we knew is there, no later one has gone unseen. */
static void note_departures(const hl_timeline *before, const hl_timeline *now, hl_news *news)
{
    const hl_instant *newest = NULL;
    for (size_t i = 0; i < before->count; i++) {
        const hl_instant *instant = &before->items[i];
        if (!hl_action_writes_data(instant->action))
            continue;
        bool is_completed = instant->state == HL_STATE_COMPLETED;
        if (is_completed ? !hl_timeline_is_committed(now, &instant->time) : !hl_timeline_find(now, &instant->time))
            note_everywhere(news, instant);
        newest = is_completed ? instant : newest;
    }
    if (newest && !hl_timeline_find(now, &newest->time))
        note_everywhere(news, newest);
    for (size_t i = 0; !newest && i < now->count; i++)
        if (hl_instant_is_completed_write(&now->items[i]))
            note_everywhere(news, &now->items[i]);
}

hl_status hl_news_gather(hl_table *table, const hl_timeline *before, const hl_timeline *now, hl_news *out,
                         hl_error *err)
{
    *out = (hl_news){0};
    note_departures(before, now, out);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < now->count; i++) {
        const hl_instant *instant = &now->items[i];
        const hl_instant *known = hl_timeline_find(before, &instant->time);
        bool is_plan = instant->action >= HL_ACTION_COMPACTION && instant->action <= HL_ACTION_CLUSTERING;
        bool undoes = instant->action == HL_ACTION_ROLLBACK || instant->action == HL_ACTION_RESTORE;
        if (known && known->state == HL_STATE_COMPLETED)
            continue;
        out->ends_plan |= known && known->action >= HL_ACTION_COMPACTION && known->action <= HL_ACTION_CLUSTERING &&
                          instant->state == HL_STATE_COMPLETED;
        if (hl_instant_is_completed_write(instant))
            status = note_commit(table, instant, out, err);
        else if ((is_plan && !known) || (undoes && instant->state == HL_STATE_COMPLETED))
            note_everywhere(out, instant);
    }
    return status;
}

/* One folder inside the other counts too, since only one of them can be a partition. */
static bool overlap(const char *a, const char *b)
{
    size_t shorter = HL_MIN(strlen(a), strlen(b));
    return strncmp(a, b, shorter) == 0 && (a[shorter] == b[shorter] || a[shorter] == '/' || b[shorter] == '/');
}

bool hl_news_concern(const hl_news *news, const hl_index *index)
{
    if (!hl_time_is_set(&news->instant))
        return false;
    /* A delete can be remembered without a file being written in its partition. */
    if (news->is_everywhere || index->graves.period_ms)
        return true;
    if (news->partitions.count && (index->settings->is_global || index->searches_everywhere))
        return true;
    for (size_t i = 0; i < index->partitions.count; i++)
        for (size_t j = 0; j < news->partitions.count; j++)
            if (overlap(index->partitions.items[i]->path, news->partitions.items[j]))
                return true;
    return false;
}

/* Global keys have no salt, and remembered deletes need theirs to stay. */
bool hl_news_are_confined(const hl_news *news, const hl_index *index)
{
    return !news->is_everywhere && !news->ends_plan && !index->settings->is_global && !index->graves.period_ms &&
           !index->layout->ignores_files && index->layout->retired_count < RETIRED_GROUPS_TO_KEEP;
}

void hl_news_free(hl_news *news)
{
    hl_names_free(&news->partitions);
}
