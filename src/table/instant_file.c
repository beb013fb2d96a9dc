#include "format/avro.h"
#include "table/instant_name.h"
#include "table/record_schema.h"

/* The record in each state's file; NULL where Java leaves it empty. */
static const char *const record_names[][HL_STATE_COMPLETED + 1] = {
    [HL_ACTION_COMMIT] = {NULL, "CommitMetadata", "CommitMetadata"},
    [HL_ACTION_DELTACOMMIT] = {NULL, "CommitMetadata", "CommitMetadata"},
    [HL_ACTION_REPLACECOMMIT] = {"RequestedReplaceMetadata", "CommitMetadata", "ReplaceCommitMetadata"},
    [HL_ACTION_COMPACTION] = {"CompactionPlan", NULL, "CommitMetadata"},
    [HL_ACTION_LOGCOMPACTION] = {"CompactionPlan", NULL, "CommitMetadata"},
    [HL_ACTION_CLUSTERING] = {"RequestedReplaceMetadata", NULL, "ReplaceCommitMetadata"},
    [HL_ACTION_CLEAN] = {"CleanerPlan", "CleanerPlan", "CleanMetadata"},
    [HL_ACTION_ROLLBACK] = {"RollbackPlan", NULL, "RollbackMetadata"},
    [HL_ACTION_RESTORE] = {"RestorePlan", NULL, "RestoreMetadata"},
    [HL_ACTION_SAVEPOINT] = {NULL, NULL, "SavepointMetadata"},
    [HL_ACTION_INDEXING] = {NULL, NULL, NULL},
};

/* The bytes say which encoding they have: an upgraded table may hold both. */
hl_status hl_instant_decode(hl_view bytes, json_t **out, hl_error *err)
{
    *out = NULL;
    if (hl_avro_is_container(bytes))
        return hl_avro_container_decode(bytes, out, err);
    json_error_t problem;
    *out = bytes.size ? json_loadb(bytes.data, bytes.size, JSON_ALLOW_NUL, &problem) : json_object();
    if (json_is_object(*out))
        return HL_OK;
    hl_error_set(err, HL_CORRUPT, "it is neither Avro nor a JSON object: %s", *out ? "it is an array" : problem.text);
    json_decref(*out);
    *out = NULL;
    return HL_CORRUPT;
}

/* Before layout 1 a change of state renamed the file, and a compaction's plan was kept aside. */
static hl_status read_plan_kept_aside(hl_table *table, const hl_instant *instant, hl_buf *out, hl_error *err)
{
    char *path = hl_format(".hoodie/.aux/%s.compaction.requested", instant->time.text);
    hl_status status = hl_storage_read(table->storage, path, out, err);
    free(path);
    return status;
}

hl_status hl_instant_read(hl_table *table, const hl_instant *instant, hl_state state, json_t **out, hl_error *err)
{
    *out = NULL;
    hl_buf bytes = {0};
    char *path = hl_instant_path(table, instant, state);
    hl_status status = hl_storage_read(table->storage, path, &bytes, err);
    if ((status == HL_OK || status == HL_NOT_FOUND) && bytes.size == 0 && table->config.version == 0 &&
        instant->action == HL_ACTION_COMPACTION && state == HL_STATE_REQUESTED)
        status = read_plan_kept_aside(table, instant, &bytes, err);
    if (status == HL_OK) {
        status = hl_instant_decode(hl_buf_view(&bytes), out, err);
        if (status != HL_OK)
            hl_error_add_context(err, "%s/%s is damaged", table->storage->location, path);
    }
    free(path);
    hl_buf_free(&bytes);
    return status;
}

static hl_status encode(const hl_table *table, const char *record, const json_t *content, hl_buf *out, hl_error *err)
{
    json_t *whole = json_copy((json_t *)content);
    /* Java does not expect this map to be null. */
    if (strcmp(record, "ReplaceCommitMetadata") == 0 && !json_object_get(whole, "partitionToReplaceFileIds"))
        json_object_set_new(whole, "partitionToReplaceFileIds", json_object());

    hl_status status = HL_OK;
    bool is_json = !table->dialect.has_completion_times && hl_text_ends_with(record, "CommitMetadata");
    char *text = is_json ? json_dumps(whole, JSON_INDENT(2)) : hl_record_schema(record);
    HL_ASSERT(text);
    if (is_json)
        hl_buf_append_text(out, text);
    else
        status = hl_avro_container_encode(hl_view_of(text), whole, out, err);
    free(text);
    json_decref(whole);
    return status;
}

hl_status hl_instant_write(hl_table *table, const hl_instant *instant, const json_t *content, hl_error *err)
{
    const char *record = record_names[instant->action][instant->state];
    HL_ASSERT(record || !content);
    HL_ASSERT(instant->state != HL_STATE_COMPLETED ||
              instant->is_completion_stored == table->dialect.has_completion_times);
    hl_buf bytes = {0};
    char *path = hl_instant_path(table, instant, instant->state);
    hl_status status = content ? encode(table, record, content, &bytes, err) : HL_OK;
    if (status == HL_OK)
        status = table->storage->ops->create(table->storage, path, hl_buf_view(&bytes), err);
    else
        hl_error_add_context(err, "encoding %s", path);
    free(path);
    hl_buf_free(&bytes);
    return status;
}

hl_status hl_instant_remove(hl_table *table, const hl_instant *instant, hl_state state, hl_error *err)
{
    char *path = hl_instant_path(table, instant, state);
    hl_status status = table->storage->ops->remove(table->storage, path, err);
    free(path);
    return status;
}
