#include "metadata/encode.h"
#include "metadata/group_writer.h"
#include "metadata/reader.h"
#include "metadata/upkeep.h"
#include "table/file_name.h"

enum {
    FEWEST_COMMITS = 10, /* Java's default. */
    MOST_COMMITS = 100,
    BASE_BYTES_PER_LOG_BYTE = 4,
    DATE_DIGITS = 17,
};

hl_time hl_time_with_suffix(const hl_time *time, const char *suffix)
{
    hl_time longer;
    char *text = hl_format("%.*s%s", DATE_DIGITS, time->text, suffix);
    HL_ASSERT(hl_time_parse(hl_view_of(text), &longer));
    free(text);
    return longer;
}

/* In the older layout a compaction says that all before it is final, so Java could not roll back what is pending. */
static bool may_compact_after(const hl_metadata_editor *editor, const hl_time *last)
{
    const hl_timeline *data = &editor->store->data_timeline;
    if (editor->table->dialect.has_completion_times)
        return true;
    for (size_t i = 0; i < data->count && hl_time_compare(&data->items[i].time, last) <= 0; i++)
        if (data->items[i].state != HL_STATE_COMPLETED)
            return false;
    return strlen(last->text) <= DATE_DIGITS;
}

static size_t count_commits_in_logs(const hl_metadata_editor *editor, hl_time *last)
{
    size_t count = 0;
    for (size_t i = 0; i < editor->timeline->count; i++)
        if (hl_metadata_is_in_logs(editor, &editor->timeline->items[i])) {
            *last = editor->timeline->items[i].time;
            count++;
        }
    return count;
}

bool hl_metadata_compaction_is_due(const hl_metadata_editor *editor, size_t every)
{
    hl_time last = {0};
    size_t commits = count_commits_in_logs(editor, &last);
    uint64_t base_bytes = 0;
    uint64_t log_bytes = 0;
    for (size_t index = 0; index < HL_INDEX_COUNT; index++)
        for (size_t i = 0; i < editor->slices[index].count; i++) {
            base_bytes += editor->slices[index].items[i].base.size;
            log_bytes += hl_file_slice_log_bytes(&editor->slices[index].items[i]);
        }
    size_t due = every ? every : log_bytes * BASE_BYTES_PER_LOG_BYTE >= base_bytes ? FEWEST_COMMITS : MOST_COMMITS;
    return commits >= due && may_compact_after(editor, &last);
}

static hl_status compact_slice(void *context, size_t number, hl_error *err)
{
    hl_group_files *files = context;
    hl_metadata_reader *reader = NULL;
    hl_group_writer writer = {0};
    hl_buf bytes = {0};
    const hl_metadata_record *record;
    hl_status status = hl_metadata_reader_open(files->editor->store, files->files.items[number].slice, &reader, err);
    if (status == HL_OK)
        status = hl_group_writer_open(&writer, files, number, hl_metadata_reader_count(reader), err);
    while (status == HL_OK && (status = hl_metadata_reader_next(reader, &record, err)) == HL_OK && record) {
        bytes.size = 0;
        hl_metadata_encode(&files->editor->table->dialect, record, &bytes);
        status = hl_group_writer_put(&writer, record->key, hl_buf_view(&bytes), err);
    }
    if (status == HL_OK)
        status = hl_group_writer_finish(&writer, err);
    hl_buf_free(&bytes);
    hl_group_writer_free(&writer);
    hl_metadata_reader_free(reader);
    return status;
}

static hl_status carry_out(hl_group_files *files, hl_pool *pool, hl_status status, hl_error *err)
{
    if (status == HL_OK && files->instant.state == HL_STATE_REQUESTED)
        status = hl_metadata_advance(files->editor, &files->instant, HL_STATE_INFLIGHT, NULL, err);
    if (status == HL_OK)
        status = hl_pool_run(pool, files->files.count, compact_slice, files, err);
    return hl_group_files_end(files, "COMPACT", status, err);
}

/* Where commits have been empty, one file group is taken all the same: only a compaction lets archiving go on. */
static void choose_slices(hl_group_files *files)
{
    hl_file_slices *all = files->editor->slices;
    for (size_t index = 0; index < HL_INDEX_COUNT; index++)
        for (size_t i = 0; i < all[index].count; i++)
            if (all[index].items[i].logs.count)
                hl_group_files_add(files, &all[index].items[i], false);
    if (files->files.count == 0)
        hl_group_files_add(files, all[HL_INDEX_FILES].items, false);
}

hl_status hl_metadata_compact(hl_metadata_editor *editor, hl_pool *pool, hl_error *err)
{
    hl_time last = {0};
    count_commits_in_logs(editor, &last);
    hl_group_files files = {editor, {hl_time_with_suffix(&last, "001"), HL_ACTION_COMPACTION}};
    hl_status status =
        editor->table->dialect.has_completion_times ? hl_metadata_next_time(editor, &files.instant.time, err) : HL_OK;
    if (status != HL_OK)
        return status;
    choose_slices(&files);
    hl_file_slices borrowed = {0};
    for (size_t i = 0; i < files.files.count; i++)
        hl_vec_push(&borrowed, *files.files.items[i].slice);
    json_t *plan = hl_compaction_plan_encode(borrowed.items, borrowed.count);
    status = hl_metadata_advance(editor, &files.instant, HL_STATE_REQUESTED, plan, err);
    json_decref(plan);
    hl_vec_free(&borrowed);
    return carry_out(&files, pool, status, err);
}

/* The files of an earlier try would pass for this one's. */
static hl_status remove_leftovers(hl_storage *storage, const char *index, const hl_time *time, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, index, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        hl_file_name name;
        if (!hl_file_name_parse(entries.items[i].name, &name) || name.is_log || hl_time_compare(&name.time, time) != 0)
            continue;
        char *path = hl_path_join(index, entries.items[i].name);
        status = storage->ops->remove(storage, path, err);
        free(path);
    }
    hl_entries_free(&entries);
    return status;
}

hl_status hl_metadata_finish_compaction(hl_metadata_editor *editor, hl_instant instant, hl_index_set indexes,
                                        hl_pool *pool, hl_error *err)
{
    hl_group_files files = {editor, instant};
    hl_file_slices planned = {0};
    json_t *plan = NULL;
    hl_status status = hl_instant_read(editor->table, &instant, HL_STATE_REQUESTED, &plan, err);
    if (status == HL_OK)
        status = hl_compaction_plan_decode(plan, &planned, err);
    for (hl_metadata_index index = 0; status == HL_OK && index < HL_INDEX_COUNT; index++) {
        if (!hl_index_set_has(indexes, index))
            continue;
        status = remove_leftovers(editor->table->storage, hl_metadata_index_names[index], &instant.time, err);
        for (size_t i = 0; i < planned.count; i++)
            if (strcmp(planned.items[i].partition, hl_metadata_index_names[index]) == 0)
                hl_group_files_add(&files, &planned.items[i], false);
    }
    status = carry_out(&files, pool, status, err);
    hl_file_slices_free(&planned);
    json_decref(plan);
    return status;
}
