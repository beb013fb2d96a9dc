#include "table/clean_plan.h"

#include "table/file_name.h"
#include "table/member.h"

#define PATHS "filePathsToBeDeletedPerPartition"
#define NAMES "filesToBeDeletedPerPartition" /* In version 1. */
#define LAST_COMMIT "lastCompletedCommitTimestamp"

static json_t *encode_boundary(const hl_table *table, const hl_timeline *timeline, const hl_time *boundary)
{
    const hl_instant *instant = hl_timeline_find(timeline, boundary);
    if (!hl_time_is_set(boundary))
        return json_null();
    return json_pack("{s:s,s:s,s:s}", "timestamp", boundary->text, "action",
                     hl_action_name(table, instant ? instant->action : HL_ACTION_COMMIT, HL_STATE_COMPLETED), "state",
                     "COMPLETED");
}

json_t *hl_clean_plan_encode(const hl_table *table, const hl_timeline *timeline, const char *policy,
                             const hl_time *boundary, const hl_written_files *files)
{
    json_t *paths = json_object();
    for (const hl_written_file *file = files->items; file != files->items + files->count; file++) {
        if (!json_object_get(paths, file->partition))
            json_object_set_new(paths, file->partition, json_array());
        json_t *path = json_sprintf("%s/%s%s%s", table->storage->location, file->partition, *file->partition ? "/" : "",
                                    file->name);
        json_array_append_new(json_object_get(paths, file->partition),
                              json_pack("{s:o,s:b}", "filePath", path, "isBootstrapBaseFile", false));
    }
    /* Java's next clean looks again at what a savepoint kept, once that is gone from this list. */
    hl_names savepoints = {0};
    const char *last_commit = "";
    for (size_t i = 0; i < timeline->count; i++) {
        if (timeline->items[i].action == HL_ACTION_SAVEPOINT)
            hl_names_add(&savepoints, timeline->items[i].time.text);
        if (hl_instant_is_completed_write(&timeline->items[i]))
            last_commit = timeline->items[i].time.text;
    }
    char *saved = hl_names_join(&savepoints, ",");
    json_t *plan = json_pack("{s:o,s:s,s:s,s:{},s:i,s:o,s:[],s:{s:s*}}", "earliestInstantToRetain",
                             encode_boundary(table, timeline, boundary), LAST_COMMIT, last_commit, "policy", policy,
                             NAMES, "version", 2, PATHS, paths, "partitionsToBeDeleted", "extraMetadata",
                             "savepointed_timestamps", *saved ? saved : NULL);
    free(saved);
    hl_names_free(&savepoints);
    return plan;
}

/* Only the name is taken from a path, since the table may have moved. */
static void list_map(json_t *map, hl_written_files *out)
{
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
        const json_t *files = json_object_iter_value(at);
        for (size_t i = 0; i < json_array_size(files); i++) {
            const json_t *file = json_array_get(files, i);
            const char *name =
                hl_name_in_path(json_is_string(file) ? json_string_value(file) : hl_member_text(file, "filePath"));
            if (*name)
                hl_vec_push(out,
                            (hl_written_file){hl_partition_normalize(json_object_iter_key(at)), hl_text_copy(name)});
        }
    }
}

void hl_clean_plan_list_files(const json_t *plan, hl_written_files *out)
{
    list_map(json_object_get(plan, PATHS), out);
    list_map(json_object_get(plan, NAMES), out);
}

json_t *hl_clean_metadata_encode(const json_t *plan, const hl_time *time, const hl_written_files *files,
                                 int64_t duration_ms)
{
    json_t *partitions = json_object();
    for (const hl_written_file *file = files->items; file != files->items + files->count; file++) {
        if (!json_object_get(partitions, file->partition)) {
            json_t *names = json_array();
            json_object_set_new(partitions, file->partition,
                                json_pack("{s:s,s:s,s:O,s:o,s:[],s:b}", "partitionPath", file->partition, "policy",
                                          hl_member_text(plan, "policy"), "deletePathPatterns", names,
                                          "successDeleteFiles", names, "failedDeleteFiles", "isPartitionDeleted",
                                          false));
        }
        json_array_append_new(json_object_get(json_object_get(partitions, file->partition), "successDeleteFiles"),
                              json_string(file->name));
    }
    const hl_time boundary = hl_clean_recorded_boundary(plan);
    return json_pack("{s:s,s:I,s:i,s:s,s:s,s:o,s:i,s:{},s:O?}", "startCleanTime", time->text, "timeTakenInMillis",
                     (json_int_t)duration_ms, "totalFilesDeleted", (int)files->count, "earliestCommitToRetain",
                     boundary.text, LAST_COMMIT, hl_member_text(plan, LAST_COMMIT), "partitionMetadata", partitions,
                     "version", 2, "bootstrapPartitionMetadata", "extraMetadata",
                     json_object_get(plan, "extraMetadata"));
}

hl_time hl_clean_recorded_boundary(const json_t *clean)
{
    hl_time boundary = hl_member_time(clean, "earliestCommitToRetain");
    return hl_time_is_set(&boundary) ? boundary
                                     : hl_member_time(json_object_get(clean, "earliestInstantToRetain"), "timestamp");
}
