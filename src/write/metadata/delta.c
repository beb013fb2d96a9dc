/* What an instant of the table adds to the metadata table, under the same time. */

#include "table/file_name.h"
#include "table/member.h"
#include "write/metadata/keeping.h"

/* Without the base files that logs only name. */
static void list_written(const json_t *commit, hl_written_files *files, hl_names *partitions)
{
    hl_written_files named = {0};
    hl_commit_list_files(commit, &named);
    for (hl_written_file *file = named.items; file != named.items + named.count; file++) {
        if (!file->size)
            continue;
        if (!partitions->count || strcmp(partitions->items[partitions->count - 1], file->partition) != 0)
            hl_names_add(partitions, file->partition);
        hl_vec_push(files, *file);
        *file = (hl_written_file){0};
    }
    hl_written_files_free(&named);
}

/* A write that replaces anything replaces whole partitions. Those that it fills again get new records. */
static hl_status empty_totals(hl_keeper *keeper, json_t *replaced, hl_spool *spool, hl_error *err)
{
    hl_status status = HL_OK;
    for (void *at = json_object_iter(replaced); status == HL_OK && at; at = json_object_iter_next(replaced, at)) {
        hl_summary *totals;
        status = hl_keeper_find_totals(keeper, json_object_iter_key(at), true, &totals, err);
        if (status == HL_OK)
            status = hl_keeper_put_totals(keeper, json_object_iter_key(at), NULL, spool, err);
    }
    return status;
}

static hl_status add_commit(hl_keeper *keeper, const hl_instant *instant, const json_t *commit, hl_spool *spool,
                            hl_error *err)
{
    hl_written_files files = {0};
    hl_names partitions = {0};
    list_written(commit, &files, &partitions);
    hl_file_additions additions = {keeper->announced.kept, &files, &instant->time,
                                   instant->action == HL_ACTION_REPLACECOMMIT};
    /* A service brings no new values. */
    if (hl_commit_is_service(commit))
        additions.indexes &= ~HL_INDEX_BIT(HL_INDEX_PARTITION_STATS);
    hl_status status = partitions.count ? hl_keeper_add_partitions(spool, &partitions, err) : HL_OK;
    if (status == HL_OK && hl_index_set_has(additions.indexes, HL_INDEX_PARTITION_STATS))
        status = empty_totals(keeper, json_object_get(commit, "partitionToReplaceFileIds"), spool, err);
    if (status == HL_OK)
        status = hl_keeper_add_files(keeper, &additions, spool, err);
    if (status == HL_OK && hl_index_set_has(additions.indexes, HL_INDEX_RECORDS))
        status = hl_keeper_add_keys_of_commit(keeper, &instant->time, commit, spool, err);
    hl_names_free(&partitions);
    hl_written_files_free(&files);
    return status;
}

/* A clean has a list of names for each partition, and a rollback a map from the path of each log to its size. */
static void list_by_partition(const json_t *metadata, const char *member, hl_written_files *out)
{
    json_t *partitions = json_object_get(metadata, "partitionMetadata");
    for (void *at = json_object_iter(partitions); at; at = json_object_iter_next(partitions, at)) {
        const char *partition = json_object_iter_key(at);
        json_t *files = json_object_get(json_object_iter_value(at), member);
        for (size_t i = 0; i < json_array_size(files); i++)
            hl_vec_push(out, (hl_written_file){hl_text_copy(partition),
                                               hl_text_copy(json_string_value(json_array_get(files, i)))});
        for (void *log = json_object_iter(files); log; log = json_object_iter_next(files, log))
            hl_vec_push(out, (hl_written_file){hl_text_copy(partition),
                                               hl_text_copy(hl_name_in_path(json_object_iter_key(log))),
                                               (uint64_t)json_integer_value(json_object_iter_value(log))});
    }
}

/* The operation is the commit's own, since rows may have been routed elsewhere. */
static bool may_repeat_keys(const hl_keeper *keeper, const json_t *commit)
{
    const hl_write_settings *settings = &keeper->writer->settings;
    const char *operation = hl_commit_operation(commit);
    const bool is_table_wide = settings->is_global || !keeper->writer->config.partition_fields.count;
    const bool has_looked = hl_text_starts_with(operation, "UPSERT") || settings->drops_duplicates;
    return !hl_commit_is_service(commit) && !hl_text_starts_with(operation, "DELETE") && !(is_table_wide && has_looked);
}

hl_status hl_keeper_write_delta(hl_keeper *keeper, const hl_instant *instant, const json_t *metadata, hl_error *err)
{
    hl_metadata_editor *editor = keeper->editor;
    size_t group_counts[HL_INDEX_COUNT];
    for (size_t i = 0; i < HL_INDEX_COUNT; i++)
        group_counts[i] = editor->slices[i].count;
    hl_spool *spool = hl_spool_new(&editor->table->dialect, group_counts, hl_keeper_memory(keeper));
    hl_written_files files = {0};
    hl_status status = HL_OK;
    if (hl_action_writes_data(instant->action)) {
        status = add_commit(keeper, instant, metadata, spool, err);
    } else if (instant->action == HL_ACTION_CLEAN) {
        list_by_partition(metadata, "successDeleteFiles", &files);
        status = hl_keeper_remove_files(keeper, &files, spool, err);
    } else if (instant->action == HL_ACTION_ROLLBACK) {
        list_by_partition(metadata, "rollbackLogFiles", &files);
        status = hl_keeper_add_files(keeper, &(hl_file_additions){HL_INDEX_BIT(HL_INDEX_FILES), &files}, spool, err);
    }
    hl_partition_totals_end_reading(&keeper->totals);
    if (status == HL_OK && (files.count || hl_action_writes_data(instant->action)))
        status = hl_spool_commit(spool, editor, &instant->time, may_repeat_keys(keeper, metadata), err);
    hl_written_files_free(&files);
    hl_spool_free(spool);
    return status;
}
