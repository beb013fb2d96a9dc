#include "metadata/upkeep.h"
#include "table/archive_write.h"

enum {
    INSTANTS_PER_FILE = 100 /* They are in memory together. */
};

hl_time hl_metadata_oldest_needed(const hl_metadata_editor *editor)
{
    const hl_instant *compaction = hl_metadata_last_compaction(editor);
    const hl_timeline *data = &editor->store->data_timeline;
    /* Until a compaction is complete, readers go on using its logs. */
    if (compaction && compaction->state != HL_STATE_COMPLETED)
        return data->count ? data->items[0].time : compaction->time;
    for (size_t i = 0; i < editor->timeline->count; i++) {
        const hl_instant *instant = &editor->timeline->items[i];
        if (hl_metadata_is_in_logs(editor, instant) && hl_timeline_find(data, &instant->time))
            return instant->time;
    }
    return (hl_time){0};
}

/* Java looks here for any commit that the table may yet roll back, and for the newest compaction. */
static hl_timeline choose(const hl_metadata_editor *editor)
{
    const hl_timeline *data = &editor->store->data_timeline;
    hl_time cut = hl_metadata_last_compaction(editor)->time;
    for (size_t i = 0; i < data->count; i++)
        if ((hl_action_writes_data(data->items[i].action) || data->items[i].state != HL_STATE_COMPLETED) &&
            hl_time_compare(&data->items[i].time, &cut) < 0)
            cut = data->items[i].time;
    hl_timeline chosen = {0};
    for (const hl_instant *instant = editor->timeline->items; hl_time_compare(&instant->time, &cut) < 0; instant++) {
        if (instant->state != HL_STATE_COMPLETED || hl_metadata_is_in_logs(editor, instant))
            break;
        if (instant->action <= HL_ACTION_ROLLBACK)
            hl_vec_push(&chosen, *instant);
    }
    return chosen;
}

hl_status hl_metadata_archive(hl_metadata_editor *editor, size_t fewest, hl_error *err)
{
    hl_timeline chosen = choose(editor);
    hl_status status = HL_OK;
    uint64_t bytes = 0;
    if (chosen.count >= fewest) {
        for (size_t done = 0; status == HL_OK && done < chosen.count; done += INSTANTS_PER_FILE)
            status = hl_archive_add(editor->table, chosen.items + done, HL_MIN(chosen.count - done, INSTANTS_PER_FILE),
                                    &bytes, err);
        if (status == HL_OK)
            status = hl_timeline_erase(editor->table, &chosen, err);
        if (status == HL_OK)
            status = hl_timeline_list(editor->table, editor->timeline, err);
    }
    hl_vec_free(&chosen);
    return status;
}
