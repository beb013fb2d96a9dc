#include "services/savepoint.h"

#include "services/going_back.h"
#include "table/member.h"

static const hl_instant *find_savepoint(const hl_timeline *timeline, const hl_time *time)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].action == HL_ACTION_SAVEPOINT && hl_time_compare(&timeline->items[i].time, time) == 0)
            return &timeline->items[i];
    return NULL;
}

static json_t *encode(const hl_journal *journal, const hl_file_slices *slices, const char *comment)
{
    json_t *partitions = json_object();
    for (const hl_file_slice *slice = slices->items; slice != slices->items + slices->count; slice++) {
        if (!json_object_get(partitions, slice->partition))
            json_object_set_new(partitions, slice->partition,
                                json_pack("{s:s,s:[]}", "partitionPath", slice->partition, "savepointDataFile"));
        json_t *names = json_object_get(json_object_get(partitions, slice->partition), "savepointDataFile");
        if (slice->base.name)
            json_array_append_new(names, json_string(slice->base.name));
        for (size_t i = 0; i < slice->logs.count; i++)
            json_array_append_new(names, json_string(slice->logs.items[i].name));
    }
    const char *user = getenv("USER");
    return json_pack("{s:o,s:I,s:o,s:o}", "savepointedBy", json_string_nocheck(user ? user : "hoodlet"),
                     "savepointedAt", (json_int_t)journal->clock->now_ms(journal->clock), "comments",
                     json_string_nocheck(comment ? comment : ""), "partitionMetadata", partitions);
}

static void choose_newest_commit(const hl_timeline *timeline, hl_time *time)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (hl_instant_is_completed_write(&timeline->items[i]))
            *time = timeline->items[i].time;
}

hl_status hl_savepoint_add(hl_journal *journal, hl_time *time, const char *comment, hl_error *err)
{
    if (!hl_time_is_set(time))
        choose_newest_commit(&journal->timeline, time);
    if (!hl_time_is_set(time))
        return hl_fail(err, HL_NOT_FOUND, "%s has no commit to save", journal->table->storage->location);
    const hl_instant *known = find_savepoint(&journal->timeline, time);
    if (known && known->state == HL_STATE_COMPLETED)
        return HL_OK;
    hl_instant savepoint = known ? *known : (hl_instant){.time = *time, .action = HL_ACTION_SAVEPOINT};
    hl_file_slices slices = {0};
    hl_status status = hl_commit_find_slices(journal, time, &slices, err);
    if (status != HL_OK)
        hl_error_add_context(err, "cannot save %s", time->text);
    json_t *metadata = encode(journal, &slices, comment);
    if (status == HL_OK)
        status = hl_journal_start(journal, &savepoint, NULL, err);
    if (status == HL_OK)
        status = hl_journal_complete(journal, &savepoint, metadata, err);
    json_decref(metadata);
    hl_file_slices_free(&slices);
    return status;
}

hl_status hl_savepoint_remove(hl_journal *journal, const hl_time *time, hl_error *err)
{
    const hl_instant *savepoint = find_savepoint(&journal->timeline, time);
    if (savepoint)
        return hl_journal_retract(journal, savepoint, HL_STATE_REQUESTED, err);
    hl_names others = {0};
    for (size_t i = 0; i < journal->timeline.count; i++)
        if (journal->timeline.items[i].action == HL_ACTION_SAVEPOINT)
            hl_names_add(&others, journal->timeline.items[i].time.text);
    char *list = hl_names_join(&others, ", ");
    hl_error_set(err, HL_NOT_FOUND, "%s has no savepoint %s; it has %s", journal->table->storage->location, time->text,
                 *list ? list : "none");
    free(list);
    hl_names_free(&others);
    return HL_NOT_FOUND;
}

static void add_row(const hl_instant *savepoint, const json_t *metadata, hl_result *out)
{
    json_t *partitions = json_object_get(metadata, "partitionMetadata");
    size_t files = 0;
    for (void *at = json_object_iter(partitions); at; at = json_object_iter_next(partitions, at))
        files += json_array_size(json_object_get(json_object_iter_value(at), "savepointDataFile"));
    hl_result_add_text(out, savepoint->time.text);
    if (metadata)
        hl_result_add_long(out, (int64_t)(hl_member_count(metadata, "savepointedAt") * 1000));
    else
        hl_result_add_null(out);
    hl_result_add_text(out, hl_member_text(metadata, "savepointedBy"));
    hl_result_add_long(out, (int64_t)files);
    hl_result_add_text(out, hl_member_text(metadata, "comments"));
}

hl_status hl_savepoints_report(hl_table *table, const hl_timeline *timeline, hl_result *out, hl_error *err)
{
    static const hl_result_column columns[] = {
        {"instant", HL_TYPE_STRING}, {"saved_at", HL_TYPE_TIMESTAMP}, {"saved_by", HL_TYPE_STRING},
        {"files", HL_TYPE_LONG},     {"comment", HL_TYPE_STRING},
    };
    *out = hl_result_make(columns, HL_COUNT(columns));
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action != HL_ACTION_SAVEPOINT)
            continue;
        json_t *metadata = NULL;
        if (instant->state == HL_STATE_COMPLETED)
            status = hl_instant_read(table, instant, HL_STATE_COMPLETED, &metadata, err);
        add_row(instant, metadata, out);
        json_decref(metadata);
    }
    return status;
}
