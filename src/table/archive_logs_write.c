#include <inttypes.h>

#include "format/avro.h"
#include "format/log.h"
#include "table/archive_forms.h"
#include "table/record_schema.h"

/* Each run adds a file. When the newest ones are many and small, the next file holds their blocks too. */
enum {
    FILES_TO_JOIN = 10,
    SMALL_FILE_BYTES = 4 << 20,
};

typedef struct numbered_file {
    int64_t number;
    const hl_entry *entry;
} numbered_file;

typedef HL_VEC(numbered_file) numbered_files;

static const char *member_for(hl_action action, hl_state state)
{
    bool is_plan = state == HL_STATE_REQUESTED;
    if (action == HL_ACTION_CLEAN)
        return is_plan ? "hoodieCleanerPlan" : "hoodieCleanMetadata";
    if (action == HL_ACTION_REPLACECOMMIT || action == HL_ACTION_CLUSTERING)
        return is_plan ? "hoodieRequestedReplaceMetadata" : "hoodieReplaceCommitMetadata";
    if (action == HL_ACTION_ROLLBACK)
        return "hoodieRollbackMetadata";
    return is_plan ? "hoodieCompactionPlan" : "hoodieCommitMetadata";
}

/* Java's JSON may hold them, and its Avro cannot. */
static void drop_null_values(json_t *map)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(map, next, key, value)
    {
        if (json_is_null(value))
            json_object_del(map, key);
    }
}

static hl_status add_record(const hl_table *table, const hl_instant *instant, hl_state state, const hl_buf *file,
                            json_t *records, hl_error *err)
{
    json_t *content = NULL;
    hl_status status = hl_instant_decode(hl_buf_view(file), &content, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "instant %s of %s is damaged", instant->time.text, table->storage->location);
        return status;
    }
    drop_null_values(json_object_get(content, "extraMetadata"));
    bool is_completed = state == HL_STATE_COMPLETED;
    json_array_append_new(records, json_pack("{s:s,s:s,s:s,s:s,s:O?}", "commitTime", instant->time.text, "actionType",
                                             hl_action_name(table, instant->action, state), "actionState",
                                             is_completed ? "COMPLETED" : "REQUESTED", "stateTransitionTime",
                                             is_completed ? instant->completed.text : instant->time.text,
                                             member_for(instant->action, state), file->size ? content : NULL));
    json_decref(content);
    return HL_OK;
}

static hl_status encode_block(const hl_table *table, const hl_archive_entry *entries, size_t count, hl_buf *out,
                              hl_error *err)
{
    json_t *records = json_array();
    hl_status status = HL_OK;
    for (const hl_archive_entry *entry = entries; status == HL_OK && entry != entries + count; entry++) {
        if (entry->plan.size)
            status = add_record(table, &entry->instant, HL_STATE_REQUESTED, &entry->plan, records, err);
        if (status == HL_OK)
            status = add_record(table, &entry->instant, HL_STATE_COMPLETED, &entry->metadata, records, err);
    }
    char *schema = hl_record_schema("ArchivedMetaEntry");
    hl_buf record = {0};
    hl_buf framed = {0};
    for (size_t i = 0; status == HL_OK && i < json_array_size(records); i++) {
        record.size = 0;
        status = hl_avro_value_encode(hl_view_of(schema), json_array_get(records, i), &record, err);
        hl_buf_append_be32(&framed, (uint32_t)record.size);
        hl_buf_append_view(&framed, hl_buf_view(&record));
    }
    if (status == HL_OK)
        hl_log_append_records(schema, hl_buf_view(&framed), json_array_size(records), out);
    hl_buf_free(&framed);
    hl_buf_free(&record);
    free(schema);
    json_decref(records);
    return status;
}

static int newest_first(const void *left, const void *right)
{
    const numbered_file *a = left;
    const numbered_file *b = right;
    return (a->number < b->number) - (a->number > b->number);
}

static numbered_files number_files(const hl_entries *entries)
{
    numbered_files files = {0};
    for (size_t i = 0; i < entries->count; i++) {
        if (!hl_text_starts_with(entries->items[i].name, HL_ARCHIVE_LOG_PREFIX))
            continue;
        const char *digits = entries->items[i].name + strlen(HL_ARCHIVE_LOG_PREFIX);
        numbered_file file = {.entry = &entries->items[i]};
        if (hl_parse_int64(hl_view_at(digits, strcspn(digits, "_")), &file.number))
            hl_vec_push(&files, file);
    }
    hl_vec_sort(&files, newest_first);
    return files;
}

/* Oldest first. */
static hl_names paths_to_join(const hl_table *table, const numbered_files *files)
{
    size_t count = 0;
    for (uint64_t bytes = 0; count < files->count && (bytes += files->items[count].entry->size) < SMALL_FILE_BYTES;)
        count++;
    hl_names paths = {0};
    for (size_t i = count < FILES_TO_JOIN ? 0 : count; i-- > 0;)
        hl_vec_push(&paths, hl_path_join(table->dialect.archive_dir, files->items[i].entry->name));
    return paths;
}

hl_status hl_archive_add_log(hl_table *table, const hl_archive_entry *entries, size_t count, uint64_t *bytes,
                             hl_error *err)
{
    hl_storage *storage = table->storage;
    hl_entries listing = {0};
    hl_buf content = {0};
    hl_status status = storage->ops->list(storage, table->dialect.archive_dir, &listing, err);
    numbered_files files = number_files(&listing);
    hl_names joined = paths_to_join(table, &files);
    char *path = hl_format("%s/" HL_ARCHIVE_LOG_PREFIX "%" PRId64 "_1-0-1", table->dialect.archive_dir,
                           files.count ? files.items[0].number + 1 : 1);
    for (size_t i = 0; status == HL_OK && i < joined.count; i++)
        status = hl_storage_read(storage, joined.items[i], &content, err);
    size_t old_bytes = content.size;
    if (status == HL_OK)
        status = encode_block(table, entries, count, &content, err);
    if (status == HL_OK)
        status = storage->ops->create(storage, path, hl_buf_view(&content), err);
    for (size_t i = 0; status == HL_OK && i < joined.count; i++)
        status = storage->ops->remove(storage, joined.items[i], err);
    *bytes += content.size - old_bytes;
    free(path);
    hl_names_free(&joined);
    hl_vec_free(&files);
    hl_buf_free(&content);
    hl_entries_free(&listing);
    return status;
}
