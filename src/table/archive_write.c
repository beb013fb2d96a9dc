#include "table/archive_write.h"

#include "storage/overlap.h"
#include "table/archive_forms.h"
#include "table/instant_name.h"

typedef struct gathering {
    hl_table *table;
    hl_archive_entry *entries;
} gathering;

static hl_status read_state(hl_table *table, const hl_instant *instant, hl_state state, hl_buf *out, hl_error *err)
{
    char *path = hl_instant_path(table, instant, state);
    hl_status status = hl_storage_read(table->storage, path, out, err);
    free(path);
    return status;
}

static hl_status read_entry(void *context, size_t number, hl_error *err)
{
    const gathering *self = context;
    hl_archive_entry *entry = &self->entries[number];
    hl_action action = entry->instant.action;
    hl_status status = HL_OK;
    if (action >= HL_ACTION_REPLACECOMMIT && action <= HL_ACTION_CLEAN)
        status = read_state(self->table, &entry->instant, HL_STATE_REQUESTED, &entry->plan, err);
    /* A plan is missing if an interrupted run has archived it already. */
    if (status == HL_OK || status == HL_NOT_FOUND)
        status = read_state(self->table, &entry->instant, HL_STATE_COMPLETED, &entry->metadata, err);
    return status;
}

hl_status hl_archive_add(hl_table *table, const hl_instant *instants, size_t count, uint64_t *bytes, hl_error *err)
{
    gathering self = {table, hl_alloc(count, sizeof(hl_archive_entry))};
    for (size_t i = 0; i < count; i++)
        self.entries[i].instant = instants[i];
    hl_status status = hl_storage_each(table->storage, count, read_entry, &self, err);
    if (status == HL_OK)
        status = table->dialect.has_completion_times ? hl_archive_add_history(table, self.entries, count, bytes, err)
                                                     : hl_archive_add_log(table, self.entries, count, bytes, err);
    for (size_t i = 0; i < count; i++) {
        hl_buf_free(&self.entries[i].metadata);
        hl_buf_free(&self.entries[i].plan);
    }
    free(self.entries);
    return status;
}

hl_status hl_timeline_list_files(hl_table *table, const hl_timeline *instants, hl_entries *out, hl_error *err)
{
    hl_entries all = {0};
    hl_status status = table->storage->ops->list(table->storage, table->dialect.timeline_dir, &all, err);
    for (size_t i = 0; i < all.count; i++) {
        hl_instant file;
        if (hl_instant_name_parse(all.items[i].name, &file) && hl_timeline_find(instants, &file.time)) {
            hl_vec_push(out, all.items[i]);
            all.items[i].name = NULL;
        }
    }
    hl_entries_free(&all);
    return status;
}

typedef struct removal {
    hl_storage *storage;
    hl_names paths;
} removal;

static hl_status remove_one(void *context, size_t number, hl_error *err)
{
    const removal *self = context;
    return self->storage->ops->remove(self->storage, self->paths.items[number], err);
}

/* An instant that lost its completed file first would look pending, and one missing between two others as if it had
 * been rolled back. */
hl_status hl_timeline_erase(hl_table *table, const hl_timeline *instants, hl_error *err)
{
    hl_entries files = {0};
    removal pending = {table->storage};
    removal writes = {table->storage};
    removal others = {table->storage};
    hl_status status = hl_timeline_list_files(table, instants, &files, err);
    for (size_t i = 0; i < files.count; i++) {
        hl_instant file;
        HL_ASSERT(hl_instant_name_parse(files.items[i].name, &file));
        removal *stage = file.state != HL_STATE_COMPLETED     ? &pending
                         : hl_action_writes_data(file.action) ? &writes
                                                              : &others;
        hl_vec_push(&stage->paths, hl_path_join(table->dialect.timeline_dir, files.items[i].name));
        /* Hudi 0.12 keeps a copy of each compaction's plan. */
        if (table->config.version <= 5 && file.action == HL_ACTION_COMPACTION && file.state == HL_STATE_REQUESTED)
            hl_vec_push(&pending.paths, hl_path_join(".hoodie/.aux", files.items[i].name));
    }
    if (status == HL_OK)
        status = hl_storage_each(table->storage, pending.paths.count, remove_one, &pending, err);
    if (status == HL_OK)
        status = hl_storage_each(table->storage, others.paths.count, remove_one, &others, err);
    for (size_t i = 0; status == HL_OK && i < writes.paths.count; i++)
        status = remove_one(&writes, i, err);
    hl_names_free(&pending.paths);
    hl_names_free(&writes.paths);
    hl_names_free(&others.paths);
    hl_entries_free(&files);
    return status;
}
