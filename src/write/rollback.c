#include "write/rollback.h"

#include "base/log.h"
#include "format/log.h"
#include "table/file_name.h"
#include "table/member.h"
#include "write/graves.h"
#include "write/markers.h"
#include "write/restore.h"

static hl_status cancel_blocks(hl_table *table, const hl_time *target, const hl_time *by, const hl_instant_file *file,
                               hl_error *err)
{
    hl_file_name log;
    HL_ASSERT(by && hl_file_name_parse(file->name, &log));
    char *file_id = hl_text_of_view(log.file_id);
    char *name = hl_log_file_name(file_id, &log.time, file->cancelling_version, 1);
    char *path = hl_path_join(file->partition, name);
    hl_buf block = {0};
    hl_log_append_rollback(by->text, target->text, &block);
    hl_status status = table->storage->ops->create(table->storage, path, hl_buf_view(&block), err);
    hl_buf_free(&block);
    free(path);
    free(name);
    free(file_id);
    return status == HL_EXISTS ? HL_OK : status; /* Another log of the same slice has seen to it. */
}

hl_status hl_undo_files(hl_table *table, const hl_time *target, const hl_time *by, const hl_instant_files *files,
                        hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < files->count; i++) {
        const hl_instant_file *file = &files->items[i];
        char *path = hl_path_join(file->partition, file->name);
        status = file->cancelling_version ? cancel_blocks(table, target, by, file, err)
                                          : table->storage->ops->remove(table->storage, path, err);
        free(path);
    }
    return status == HL_OK ? hl_graves_retract(table, target, err) : status;
}

static json_t *full_path(const hl_table *table, const hl_instant_file *file)
{
    return json_sprintf("%s/%s%s%s", table->storage->location, file->partition, *file->partition ? "/" : "",
                        file->name);
}

static json_t *instant_info(const hl_table *table, const hl_instant *target)
{
    return json_pack("{s:s,s:s}", "commitTime", target->time.text, "action",
                     hl_action_name(table, target->action, target->state));
}

static json_t *encode_request(const hl_table *table, const hl_instant_file *file)
{
    if (!file->cancelling_version)
        return json_pack("{s:s,s:s,s:s,s:[o],s:{}}", "partitionPath", file->partition, "fileId", "",
                         "latestBaseInstant", "", "filesToBeDeleted", full_path(table, file), "logBlocksToBeDeleted");
    hl_file_name log;
    HL_ASSERT(hl_file_name_parse(file->name, &log));
    return json_pack("{s:s,s:s%,s:s,s:[],s:{s:I}}", "partitionPath", file->partition, "fileId", log.file_id.data,
                     log.file_id.size, "latestBaseInstant", log.time.text, "filesToBeDeleted", "logBlocksToBeDeleted",
                     file->name, (json_int_t)file->size);
}

static json_t *encode_plan(const hl_table *table, const hl_instant *target, const hl_instant_files *files)
{
    json_t *requests = json_array();
    for (size_t i = 0; i < files->count; i++)
        json_array_append_new(requests, encode_request(table, &files->items[i]));
    return json_pack("{s:o,s:o,s:i}", "instantToRollback", instant_info(table, target), "RollbackRequests", requests,
                     "version", 1);
}

static json_t *encode_metadata(const hl_table *table, const hl_instant *rollback, const hl_instant *target,
                               const hl_instant_files *files)
{
    json_t *partitions = json_object();
    int deleted = 0;
    for (size_t i = 0; i < files->count; i++) {
        const hl_instant_file *file = &files->items[i];
        if (!json_object_get(partitions, file->partition))
            json_object_set_new(partitions, file->partition,
                                json_pack("{s:s,s:[],s:[],s:{},s:{}}", "partitionPath", file->partition,
                                          "successDeleteFiles", "failedDeleteFiles", "rollbackLogFiles",
                                          "logFilesFromFailedCommit"));
        if (!file->cancelling_version) {
            json_array_append_new(json_object_get(json_object_get(partitions, file->partition), "successDeleteFiles"),
                                  full_path(table, file));
            deleted++;
        }
    }
    return json_pack("{s:s,s:i,s:i,s:[s],s:o,s:i,s:[o]}", "startRollbackTime", rollback->time.text, "timeTakenInMillis",
                     0, "totalFilesDeleted", deleted, "commitsRollback", target->time.text, "partitionMetadata",
                     partitions, "version", 1, "instantsRollback", instant_info(table, target));
}

/* The metadata table must learn of the cancelling log, of any that an earlier try made, and of the shared log's size.
 */
static hl_status add_logs_of_slice(hl_table *table, const hl_instant_file *file, json_t *metadata, hl_error *err)
{
    json_t *logs = json_object_get(json_object_get(json_object_get(metadata, "partitionMetadata"), file->partition),
                                   "rollbackLogFiles");
    hl_entries entries = {0};
    hl_file_name shared;
    HL_ASSERT(hl_file_name_parse(file->name, &shared));
    hl_status status = table->storage->ops->list(table->storage, file->partition, &entries, err);
    for (const hl_entry *entry = entries.items; entry != entries.items + entries.count; entry++) {
        hl_file_name log;
        if (entry->size && hl_file_name_parse(entry->name, &log) && log.is_log &&
            hl_view_equal(log.file_id, shared.file_id) && hl_time_compare(&log.time, &shared.time) == 0) {
            json_t *path = full_path(table, &(hl_instant_file){file->partition, entry->name});
            json_object_set_new(logs, json_string_value(path), json_integer((json_int_t)entry->size));
            json_decref(path);
        }
    }
    hl_entries_free(&entries);
    return status;
}

/* Later logs depend on a compaction's plan, so the plan of one that failed stays. */
static hl_state first_state_to_retract(const hl_instant *target)
{
    return target->action == HL_ACTION_COMPACTION && target->state != HL_STATE_COMPLETED ? HL_STATE_INFLIGHT
                                                                                         : HL_STATE_REQUESTED;
}

static hl_status carry_out(hl_journal *journal, hl_instant *rollback, const hl_instant *target,
                           const hl_instant_files *files, hl_error *err)
{
    hl_status status = hl_journal_start(journal, rollback, NULL, err);
    /* Readers must stop trusting a completed write before its files go. */
    if (status == HL_OK && target->state == HL_STATE_COMPLETED)
        status = hl_journal_retract(journal, target, HL_STATE_COMPLETED, err);
    if (status == HL_OK)
        status = hl_undo_files(journal->table, &target->time, &rollback->time, files, err);
    if (status == HL_OK)
        status = hl_journal_retract(journal, target, first_state_to_retract(target), err);
    if (status != HL_OK)
        return status;
    json_t *metadata = encode_metadata(journal->table, rollback, target, files);
    for (size_t i = 0; status == HL_OK && i < files->count; i++)
        if (files->items[i].cancelling_version)
            status = add_logs_of_slice(journal->table, &files->items[i], metadata, err);
    if (status == HL_OK)
        status = hl_journal_complete(journal, rollback, metadata, err);
    json_decref(metadata);
    return status == HL_OK ? hl_markers_remove(journal->table, &target->time, err) : status;
}

hl_status hl_rollback(hl_journal *journal, const hl_instant *target, hl_error *err)
{
    const hl_instant undone = *target; /* A copy, as `target` may lie in the timeline. */
    hl_instant_files files = {0};
    hl_instant rollback;
    hl_status status = hl_instant_files_find(journal->table, &undone, &files, err);
    if (status == HL_OK) {
        json_t *plan = encode_plan(journal->table, &undone, &files);
        status = hl_journal_request(journal, HL_ACTION_ROLLBACK, plan, &rollback, err);
        json_decref(plan);
    }
    if (status == HL_OK)
        status = carry_out(journal, &rollback, &undone, &files, err);
    if (status != HL_OK)
        hl_error_add_context(err, "rolling back %s", undone.time.text);
    hl_instant_files_free(&files);
    return status;
}

/* The files are looked for afresh: a plan's paths are absolute, and the table may have moved since. */
static hl_status resume(hl_journal *journal, hl_instant rollback, hl_error *err)
{
    json_t *plan = NULL;
    hl_status status = hl_instant_read(journal->table, &rollback, HL_STATE_REQUESTED, &plan, err);
    hl_time time = hl_member_time(json_object_get(plan, "instantToRollback"), "commitTime");
    json_decref(plan);
    if (status != HL_OK)
        return status;
    if (!hl_time_is_set(&time)) /* Its writer died before the plan was there, so nothing was done. */
        return hl_journal_retract(journal, &rollback, HL_STATE_REQUESTED, err);

    const hl_instant *listed = hl_timeline_find(&journal->timeline, &time);
    hl_action usual = journal->table->config.is_merge_on_read ? HL_ACTION_DELTACOMMIT : HL_ACTION_COMMIT;
    hl_instant target = listed ? *listed : (hl_instant){.time = time, .action = usual};
    hl_instant_files files = {0};
    status = hl_instant_files_find(journal->table, &target, &files, err);
    if (status == HL_OK)
        status = carry_out(journal, &rollback, &target, &files, err);
    if (status != HL_OK)
        hl_error_add_context(err, "finishing the rollback of %s", time.text);
    hl_instant_files_free(&files);
    return status;
}

static const hl_instant *newest_pending(const hl_timeline *timeline, hl_action first, hl_action last)
{
    for (size_t i = timeline->count; i-- > 0;)
        if (timeline->items[i].state != HL_STATE_COMPLETED && timeline->items[i].action >= first &&
            timeline->items[i].action <= last)
            return &timeline->items[i];
    return NULL;
}

hl_status hl_recover(hl_journal *journal, hl_error *err)
{
    hl_status status = HL_OK;
    while (status == HL_OK) {
        const hl_instant *pending = newest_pending(&journal->timeline, HL_ACTION_ROLLBACK, HL_ACTION_ROLLBACK);
        if (!pending)
            break;
        status = resume(journal, *pending, err);
    }
    if (status == HL_OK)
        status = hl_restore_resume(journal, err);
    while (status == HL_OK) {
        const hl_instant *pending = newest_pending(&journal->timeline, HL_ACTION_COMMIT, HL_ACTION_REPLACECOMMIT);
        if (!pending)
            break;
        hl_log(HL_LOG_INFO, "rolling back the unfinished write %s", pending->time.text);
        status = hl_rollback(journal, pending, err);
    }
    return status == HL_OK ? hl_markers_sweep(journal->table, &journal->timeline, err) : status;
}
