#include "metadata/editor.h"

#include "metadata/encode.h"
#include "storage/subfolder.h"

static const char *const id_prefixes[HL_INDEX_COUNT] = {"files", "col-stats", "partition-stats", "record-index"};

hl_status hl_metadata_editor_open(hl_table *data, const hl_timeline *data_timeline, hl_clock *clock,
                                  hl_metadata_editor **out, hl_error *err)
{
    hl_metadata_store *store;
    *out = NULL;
    hl_status status = hl_metadata_store_open(data, data_timeline, &store, err);
    if (status != HL_OK)
        return status;
    /* Its own properties do not say, and its instants are the table's. */
    store->table->config.has_utc_timeline = data->config.has_utc_timeline;
    *out = hl_new(hl_metadata_editor);
    **out = (hl_metadata_editor){store,
                                 store->table,
                                 &store->timeline,
                                 clock,
                                 .record_schema = hl_metadata_schema(&store->table->dialect, true),
                                 .commit_schema = hl_metadata_schema(&store->table->dialect, false)};
    return HL_OK;
}

hl_status hl_metadata_editor_create(hl_table *data, const hl_timeline *data_timeline, hl_clock *clock,
                                    const size_t group_counts[HL_INDEX_COUNT], hl_metadata_editor **out, hl_error *err)
{
    hl_storage *storage = hl_storage_under(data->storage, HL_METADATA_DIR);
    hl_status status = hl_table_create_metadata(storage, &data->config, err);
    hl_storage_free(storage);
    *out = NULL;
    if (status == HL_OK)
        status = hl_metadata_editor_open(data, data_timeline, clock, out, err);
    for (hl_metadata_index index = 0; status == HL_OK && index < HL_INDEX_COUNT; index++)
        for (size_t group = 0; group < group_counts[index]; group++)
            hl_vec_push(&(*out)->slices[index], (hl_file_slice){hl_text_copy(hl_metadata_index_names[index]),
                                                                hl_format("%s-%04zu%s", id_prefixes[index], group,
                                                                          data->dialect.has_record_index ? "-0" : "")});
    return status;
}

hl_status hl_metadata_editor_load(hl_metadata_editor *editor, hl_index_set indexes, hl_error *err)
{
    hl_status status = hl_metadata_store_refresh(editor->store, &editor->store->data_timeline, err);
    for (hl_metadata_index index = 0; status == HL_OK && index < HL_INDEX_COUNT; index++)
        if (hl_index_set_has(indexes, index))
            status = hl_metadata_slices(editor->store, hl_metadata_index_names[index], &editor->slices[index], err);
    return status;
}

static bool is_same_instant(const hl_instant *a, const hl_instant *b)
{
    return hl_time_compare(&a->time, &b->time) == 0 && a->state == b->state &&
           (!a->is_completion_stored || hl_time_compare(&a->completed, &b->completed) == 0);
}

hl_status hl_metadata_editor_follow(hl_metadata_editor *editor, const hl_timeline *data_timeline, bool *is_current,
                                    hl_error *err)
{
    hl_timeline stored = {0};
    hl_vec_free(&editor->store->data_timeline);
    editor->store->data_timeline = hl_timeline_copy(data_timeline);
    hl_status status = hl_timeline_list(editor->table, &stored, err);
    *is_current = status == HL_OK && stored.count == editor->timeline->count;
    for (size_t i = 0; *is_current && i < stored.count; i++)
        *is_current = is_same_instant(&stored.items[i], &editor->timeline->items[i]);
    hl_vec_free(&stored);
    return status;
}

hl_status hl_metadata_next_time(const hl_metadata_editor *editor, hl_time *out, hl_error *err)
{
    hl_time other;
    hl_status status = hl_timeline_next_time(editor->table, editor->timeline, editor->clock, out, err);
    if (status == HL_OK)
        status = hl_timeline_next_time(editor->store->data, &editor->store->data_timeline, editor->clock, &other, err);
    if (status == HL_OK && hl_time_compare(&other, out) > 0)
        *out = other;
    return status;
}

hl_status hl_metadata_advance(hl_metadata_editor *editor, hl_instant *instant, hl_state state, const json_t *content,
                              hl_error *err)
{
    instant->state = state;
    instant->is_completion_stored = state == HL_STATE_COMPLETED && editor->table->dialect.has_completion_times;
    hl_status status = state == HL_STATE_COMPLETED ? hl_metadata_next_time(editor, &instant->completed, err) : HL_OK;
    if (status == HL_OK)
        status = hl_instant_write(editor->table, instant, content, err);
    if (status == HL_OK)
        hl_timeline_put(editor->timeline, instant);
    return status;
}

hl_status hl_metadata_retract(hl_metadata_editor *editor, const hl_instant *instant, hl_state state, hl_error *err)
{
    hl_status status = HL_OK;
    for (int removed = (int)instant->state; status == HL_OK && removed >= (int)state; removed--)
        status = hl_instant_remove(editor->table, instant, (hl_state)removed, err);
    return status;
}

/* Interrupted archiving may have left a compaction only its completed file, which names a commit. */
const hl_instant *hl_metadata_last_compaction(const hl_metadata_editor *editor)
{
    for (size_t i = editor->timeline->count; i-- > 0;)
        if (editor->timeline->items[i].action == HL_ACTION_COMPACTION ||
            editor->timeline->items[i].action == HL_ACTION_COMMIT)
            return &editor->timeline->items[i];
    return NULL;
}

bool hl_metadata_is_in_logs(const hl_metadata_editor *editor, const hl_instant *instant)
{
    const hl_instant *compaction = hl_metadata_last_compaction(editor);
    const hl_time *end = instant->is_completion_stored ? &instant->completed : &instant->time;
    return instant->action == HL_ACTION_DELTACOMMIT &&
           (!compaction || instant->state != HL_STATE_COMPLETED || hl_time_compare(end, &compaction->time) > 0);
}

/* Without its own properties it is no table, so not even a reader that goes by the folder uses a part of it. */
hl_status hl_metadata_remove(hl_table *data, hl_error *err)
{
    hl_storage *storage = data->storage;
    hl_status status = storage->ops->remove(storage, HL_METADATA_DIR "/.hoodie/hoodie.properties", err);
    return status == HL_OK ? hl_storage_erase_tree(storage, HL_METADATA_DIR, err) : status;
}

void hl_metadata_editor_free(hl_metadata_editor *editor)
{
    if (!editor)
        return;
    for (size_t i = 0; i < HL_INDEX_COUNT; i++)
        hl_file_slices_free(&editor->slices[i]);
    hl_metadata_store_free(editor->store);
    free(editor->record_schema);
    free(editor->commit_schema);
    free(editor);
}
