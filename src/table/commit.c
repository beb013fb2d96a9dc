#include "table/commit.h"

#include "table/file_name.h"
#include "table/member.h"

json_t *hl_commit_new(const char *operation, const hl_properties *extra)
{
    json_t *carried = json_object();
    for (size_t i = 0; extra && i < extra->count; i++)
        HL_ASSERT(json_object_set_new(carried, extra->items[i].key, json_string(extra->items[i].value)) == 0);
    return json_pack("{s{} sb so ss}", "partitionToWriteStats", "compacted", strcmp(operation, "COMPACT") == 0,
                     "extraMetadata", carried, "operationType", operation);
}

/* Takes `value`. Losing it would lose a file, so text that is not UTF-8 must have been refused before. */
static void append_by_partition(json_t *commit, const char *map_name, const char *partition, json_t *value)
{
    if (!json_object_get(commit, map_name))
        json_object_set_new(commit, map_name, json_object());
    json_t *map = json_object_get(commit, map_name);
    if (!json_object_get(map, partition))
        json_object_set_new(map, partition, json_array());
    HL_ASSERT(json_array_append_new(json_object_get(map, partition), value) == 0);
}

static void set_count(json_t *record, const char *name, uint64_t count)
{
    json_object_set_new(record, name, json_integer((json_int_t)count));
}

/* Java unboxes its counters, so those that we do not use are 0 rather than null. */
static void set_counts(const hl_table *table, const hl_write_stat *stat, json_t *record)
{
    static const char *const unused[] = {
        "totalWriteErrors",     "totalLogRecords",     "totalUpdatedRecordsCompacted", "totalLogBlocks",
        "totalCorruptLogBlock", "totalRollbackBlocks", "totalLogFilesCompacted",       "totalLogSizeCompacted",
    };
    set_count(record, "numWrites", stat->rows);
    set_count(record, "numInserts", stat->inserts);
    set_count(record, "numUpdateWrites", stat->updates);
    set_count(record, "numDeletes", stat->deletes);
    set_count(record, "totalWriteBytes", stat->size);
    set_count(record, "fileSizeInBytes", stat->size);
    for (size_t i = 0; i < HL_COUNT(unused); i++)
        set_count(record, unused[i], 0);
    if (table->dialect.has_completion_times) {
        set_count(record, "totalLogFiles", 0);
        set_count(record, "totalLogReadTimeMs", 0);
        set_count(record, "numUpdates", 0);
    }
    json_object_set_new(record, "runtimeStats",
                        json_pack("{si si si}", "totalScanTime", 0, "totalCreateTime", 0, "totalUpsertTime", 0));
}

static void describe_log(const hl_table *table, const hl_write_stat *stat, const hl_file_name *log, json_t *record)
{
    /* Layout 1 lists the whole slice that the log is named for; under a pending compaction it has no base file yet. */
    const hl_file_slice *slice = table->dialect.has_completion_times ? NULL : stat->previous;
    bool has_base = slice && slice->base.name && hl_time_compare(&slice->base.time, &log->time) == 0;
    json_t *logs = json_array();
    for (size_t i = 0; slice && i < slice->logs.count; i++)
        if (hl_time_compare(&slice->logs.items[i].time, &log->time) == 0)
            json_array_append_new(logs, json_string(slice->logs.items[i].name));
    json_array_append_new(logs, json_string(stat->name));
    json_object_set_new(record, "prevCommit", json_string(log->time.text));
    set_count(record, "logVersion", (uint64_t)log->log_version);
    set_count(record, "logOffset", 0);
    json_object_set_new(record, "baseFile", json_string(has_base ? slice->base.name : ""));
    json_object_set_new(record, "logFiles", logs);
}

static void describe_base(const hl_table *table, const hl_time *time, const hl_file_slice *previous, json_t *record)
{
    const char *previous_time = previous ? previous->base_instant.text : "null";
    /* A compaction's own time stands in the slice that it is compacting. */
    if (previous && hl_time_compare(&previous->base_instant, time) == 0)
        previous_time = previous->base.name    ? previous->base.time.text
                        : previous->logs.count ? previous->logs.items[0].time.text
                                               : "null";
    json_object_set_new(record, "prevCommit", json_string(previous_time));
    if (table->dialect.has_completion_times && previous && previous->base.name)
        json_object_set_new(record, "prevBaseFile", json_string(previous->base.name));
}

void hl_commit_add_stat(const hl_table *table, json_t *commit, const hl_time *time, const hl_write_stat *stat)
{
    hl_file_name file;
    HL_ASSERT(hl_file_name_parse(stat->name, &file));
    char *path = hl_path_join(stat->partition, stat->name);
    json_t *record = json_pack("{ss ss ss}", "fileId", stat->file_id, "path", path, "partitionPath", stat->partition);
    free(path);
    set_counts(table, stat, record);
    if (file.is_log)
        describe_log(table, stat, &file, record);
    else
        describe_base(table, time, stat->previous, record);
    append_by_partition(commit, "partitionToWriteStats", stat->partition, record);
}

void hl_commit_add_replaced(json_t *commit, const char *partition, const char *file_id)
{
    append_by_partition(commit, "partitionToReplaceFileIds", partition, json_string(file_id));
}

const char *hl_commit_extra(const json_t *commit, const char *key)
{
    return json_string_value(json_object_get(json_object_get(commit, "extraMetadata"), key));
}

const char *hl_commit_operation(const json_t *commit)
{
    return hl_member_text(commit, "operationType");
}

bool hl_commit_is_service(const json_t *commit)
{
    static const char *const services[] = {"COMPACT", "LOG_COMPACT", "CLUSTER", "INDEX"};
    for (size_t i = 0; i < HL_COUNT(services); i++)
        if (strcmp(hl_commit_operation(commit), services[i]) == 0)
            return true;
    return json_is_true(json_object_get(commit, "compacted"));
}

static void add_file(const char *partition, const char *path, uint64_t size, hl_written_files *out)
{
    if (*path)
        hl_vec_push(out,
                    (hl_written_file){hl_partition_normalize(partition), hl_text_copy(hl_name_in_path(path)), size});
}

void hl_commit_list_files(const json_t *commit, hl_written_files *out)
{
    const char *partition;
    json_t *stats;
    json_object_foreach(json_object_get(commit, "partitionToWriteStats"), partition, stats)
    {
        for (size_t i = 0; i < json_array_size(stats); i++) {
            const json_t *stat = json_array_get(stats, i);
            add_file(partition, hl_member_text(stat, "path"), hl_member_count(stat, "fileSizeInBytes"), out);
            add_file(partition, hl_member_text(stat, "baseFile"), 0, out);
        }
    }
}

void hl_written_files_free(hl_written_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].partition);
        free(files->items[i].name);
    }
    hl_vec_free(files);
}

static bool has_any_extra(const json_t *commit, const char *const *keys)
{
    for (; *keys; keys++) {
        const char *value = hl_commit_extra(commit, *keys);
        if (value && *value)
            return true;
    }
    return false;
}

hl_status hl_timeline_find_extra(hl_table *table, const hl_timeline *timeline, const char *const *keys,
                                 hl_properties *out, hl_error *err)
{
    hl_status status = HL_OK;
    bool is_found = false;
    for (size_t i = timeline->count; status == HL_OK && !is_found && i-- > 0;) {
        if (!hl_instant_is_completed_write(&timeline->items[i]))
            continue;
        json_t *commit = NULL;
        status = hl_instant_read(table, &timeline->items[i], HL_STATE_COMPLETED, &commit, err);
        is_found = status == HL_OK && has_any_extra(commit, keys);
        const char *key;
        json_t *value;
        json_object_foreach(is_found ? json_object_get(commit, "extraMetadata") : NULL, key, value)
            hl_properties_set(out, key, json_string_value(value));
        json_decref(commit);
    }
    return status;
}
