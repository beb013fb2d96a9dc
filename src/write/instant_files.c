#include "write/instant_files.h"

#include "format/log.h"
#include "table/file_name.h"
#include "write/markers.h"

typedef struct search {
    hl_table *table;
    const hl_instant *instant;
    hl_names marked;
    hl_instant_files *found;
} search;

typedef struct log_content {
    bool has_ours;
    bool has_others;
} log_content;

static hl_status inspect_log(const search *self, const char *path, log_content *out, hl_error *err)
{
    hl_storage *storage = self->table->storage;
    hl_input *input = NULL;
    hl_log_blocks blocks = {0};
    hl_status status = storage->ops->open(storage, path, &input, err);
    if (status == HL_OK)
        status = hl_log_list_blocks(input, &blocks, err);
    for (size_t i = 0; i < blocks.count; i++) {
        const char *instant = blocks.items[i].headers[HL_HEADER_INSTANT];
        bool is_ours = instant && strcmp(instant, self->instant->time.text) == 0;
        out->has_ours |= is_ours;
        out->has_others |= !is_ours && blocks.items[i].type != HL_BLOCK_CORRUPT;
    }
    hl_log_blocks_free(&blocks);
    hl_input_close(input);
    return status;
}

static int next_log_version(const hl_entries *entries, const hl_file_name *log)
{
    int highest = 0;
    for (size_t i = 0; i < entries->count; i++) {
        hl_file_name other;
        if (hl_file_name_parse(entries->items[i].name, &other) && other.is_log &&
            hl_view_equal(other.file_id, log->file_id) && hl_time_compare(&other.time, &log->time) == 0)
            highest = HL_MAX(highest, other.log_version);
    }
    return highest + 1;
}

static hl_status consider(const search *self, const char *partition, const hl_entries *entries, const hl_entry *entry,
                          hl_error *err)
{
    hl_file_name name;
    if (entry->is_dir || !hl_file_name_parse(entry->name, &name))
        return HL_OK;
    bool is_ours = hl_time_compare(&name.time, &self->instant->time) == 0;
    log_content content = {0};
    hl_status status = HL_OK;
    /* In the older layout a log is named after its slice, so only its blocks tell who wrote it. */
    if (name.is_log && !self->table->dialect.has_completion_times) {
        if (self->instant->action != HL_ACTION_DELTACOMMIT && self->instant->action != HL_ACTION_LOGCOMPACTION)
            return HL_OK;
        char *path = hl_path_join(partition, entry->name);
        status = inspect_log(self, path, &content, err);
        bool is_marked = hl_names_contain(&self->marked, path);
        /* After a power cut, a log that was never synced may hold anything. */
        if (status == HL_CORRUPT && is_marked && !content.has_others)
            status = HL_OK;
        is_ours = content.has_ours || (!content.has_others && (is_ours || is_marked));
        free(path);
    }
    if (status == HL_OK && is_ours)
        hl_vec_push(self->found, (hl_instant_file){hl_text_copy(partition), hl_text_copy(entry->name), entry->size,
                                                   content.has_others ? next_log_version(entries, &name) : 0});
    return status;
}

static hl_status find_partitions(const search *self, hl_names *out, hl_error *err)
{
    if (self->marked.count == 0)
        return hl_table_list_partitions(self->table, out, err);
    for (size_t i = 0; i < self->marked.count; i++) {
        const char *path = self->marked.items[i];
        const char *slash = strrchr(path, '/');
        char *partition = hl_text_of_view(hl_view_at(path, slash ? (size_t)(slash - path) : 0));
        if (!hl_names_contain(out, partition))
            hl_names_add(out, partition);
        free(partition);
    }
    return HL_OK;
}

hl_status hl_instant_files_find(hl_table *table, const hl_instant *instant, hl_instant_files *out, hl_error *err)
{
    search self = {.table = table, .instant = instant, .found = out};
    hl_names partitions = {0};
    /* A completed instant's markers may be half removed. */
    hl_status status =
        instant->state == HL_STATE_COMPLETED ? HL_OK : hl_markers_read(table, &instant->time, &self.marked, err);
    if (status == HL_OK)
        status = find_partitions(&self, &partitions, err);
    for (size_t i = 0; status == HL_OK && i < partitions.count; i++) {
        hl_entries entries = {0};
        status = table->storage->ops->list(table->storage, partitions.items[i], &entries, err);
        for (size_t j = 0; status == HL_OK && j < entries.count; j++)
            status = consider(&self, partitions.items[i], &entries, &entries.items[j], err);
        hl_entries_free(&entries);
    }
    hl_names_free(&partitions);
    hl_names_free(&self.marked);
    return status;
}

void hl_instant_files_free(hl_instant_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].partition);
        free(files->items[i].name);
    }
    hl_vec_free(files);
}
