#include "metadata/upkeep.h"
#include "storage/overlap.h"
#include "table/clean_plan.h"
#include "table/file_name.h"

typedef HL_VEC(hl_file_name) base_files;

typedef struct cleaning {
    hl_metadata_editor *editor;
    hl_time horizon; /* Slices that were superseded before it may go. */
    hl_written_files files;
} cleaning;

static bool has_savepoint_within(const hl_timeline *timeline, const hl_time *start, const hl_time *end)
{
    for (const hl_instant *instant = timeline->items; instant != timeline->items + timeline->count; instant++)
        if (instant->action == HL_ACTION_SAVEPOINT && hl_time_compare(&instant->time, start) >= 0 &&
            hl_time_compare(&instant->time, end) < 0)
            return true;
    return false;
}

static bool may_go(const cleaning *self, const base_files *bases, const hl_file_name *file)
{
    const hl_instant *commit = file->is_log ? hl_timeline_find(self->editor->timeline, &file->time) : NULL;
    const hl_time *place = commit && commit->is_completion_stored ? &commit->completed : &file->time;
    hl_time start = {0};
    hl_time end = self->horizon;
    for (size_t i = 0; i < bases->count; i++) {
        const hl_file_name *base = &bases->items[i];
        if (!hl_view_equal(base->file_id, file->file_id))
            continue;
        if (hl_time_compare(&base->time, place) <= 0 && hl_time_compare(&base->time, &start) > 0)
            start = base->time;
        if (hl_time_compare(&base->time, place) > 0 && hl_time_compare(&base->time, &end) < 0)
            end = base->time;
    }
    return hl_time_compare(&end, &self->horizon) < 0 &&
           !has_savepoint_within(&self->editor->store->data_timeline, &start, &end);
}

static hl_status choose(cleaning *self, const char *index, hl_error *err)
{
    hl_storage *storage = self->editor->table->storage;
    hl_entries entries = {0};
    base_files bases = {0};
    hl_file_name file;
    hl_status status = storage->ops->list(storage, index, &entries, err);
    for (size_t i = 0; i < entries.count; i++)
        if (hl_file_name_parse(entries.items[i].name, &file) && !file.is_log &&
            hl_timeline_is_committed(self->editor->timeline, &file.time))
            hl_vec_push(&bases, file);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++)
        if (hl_file_name_parse(entries.items[i].name, &file) && may_go(self, &bases, &file))
            hl_vec_push(&self->files, (hl_written_file){hl_text_copy(index), hl_text_copy(entries.items[i].name)});
    hl_vec_free(&bases);
    hl_entries_free(&entries);
    return status;
}

static hl_status remove_file(void *context, size_t number, hl_error *err)
{
    const cleaning *self = context;
    hl_storage *storage = self->editor->table->storage;
    char *path = hl_path_join(self->files.items[number].partition, self->files.items[number].name);
    hl_status status = storage->ops->remove(storage, path, err);
    free(path);
    return status;
}

static hl_status carry_out(cleaning *self, const hl_time *compaction, hl_error *err)
{
    hl_metadata_editor *editor = self->editor;
    hl_instant instant = {hl_time_with_suffix(compaction, "002"), HL_ACTION_CLEAN};
    json_t *plan =
        hl_clean_plan_encode(editor->table, editor->timeline, "KEEP_LATEST_FILE_VERSIONS", &(hl_time){0}, &self->files);
    hl_status status =
        editor->table->dialect.has_completion_times ? hl_metadata_next_time(editor, &instant.time, err) : HL_OK;
    if (status == HL_OK)
        status = hl_metadata_advance(editor, &instant, HL_STATE_REQUESTED, plan, err);
    if (status == HL_OK)
        status = hl_metadata_advance(editor, &instant, HL_STATE_INFLIGHT, plan, err);
    if (status == HL_OK)
        status = hl_storage_each(editor->table->storage, self->files.count, remove_file, self, err);
    json_t *metadata = hl_clean_metadata_encode(plan, &instant.time, &self->files, 0);
    if (status == HL_OK)
        status = hl_metadata_advance(editor, &instant, HL_STATE_COMPLETED, metadata, err);
    json_decref(metadata);
    json_decref(plan);
    return status;
}

hl_status hl_metadata_clean(hl_metadata_editor *editor, int64_t grace_ms, hl_error *err)
{
    const hl_time compaction = hl_metadata_last_compaction(editor)->time;
    const hl_time graced = hl_time_from_ms(editor->table, hl_time_to_ms(editor->table, &compaction) - grace_ms);
    cleaning self = {editor, grace_ms ? graced : compaction};
    hl_status status = HL_OK;
    for (hl_metadata_index index = 0; status == HL_OK && index < HL_INDEX_COUNT; index++)
        if (editor->slices[index].count)
            status = choose(&self, hl_metadata_index_names[index], err);
    if (status == HL_OK && self.files.count)
        status = carry_out(&self, &compaction, err);
    hl_written_files_free(&self.files);
    return status;
}
