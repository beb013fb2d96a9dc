#include "write/markers.h"

#include "base/random.h"
#include "storage/overlap.h"
#include "storage/remote.h"

#define TEMP_DIR ".hoodie/.temp"
#define SUFFIX ".marker."

void hl_markers_add(const hl_table *table, const char *partition, const char *name, bool is_new_group, hl_buf *lines)
{
    const char *type = is_new_group ? "CREATE" : "MERGE";
    if (*name == '.')
        type = table->dialect.has_completion_times ? "CREATE" : "APPEND";
    hl_buf_printf(lines, "%s%s%s" SUFFIX "%s\n", partition, *partition ? "/" : "", name, type);
}

typedef struct marker_files {
    hl_storage *storage;
    const hl_time *time;
    hl_view lines;
} marker_files;

static char *path_of(const marker_files *self, size_t index)
{
    return hl_format(TEMP_DIR "/%s/%s", self->time->text, index ? "MARKERS0" : "MARKERS.type");
}

/* Their order does not matter, since no data file is begun until both are there. */
static hl_status create_file(void *context, size_t index, hl_error *err)
{
    const marker_files *self = context;
    char *path = path_of(self, index);
    hl_view content = index ? self->lines : hl_view_of("TIMELINE_SERVER_BASED");
    hl_status status = self->storage->ops->create(self->storage, path, content, err);
    free(path);
    return status;
}

hl_status hl_markers_write(hl_table *table, const hl_time *time, hl_view lines, hl_error *err)
{
    marker_files files = {table->storage, time, lines};
    return lines.size ? hl_storage_each(table->storage, 2, create_file, &files, err) : HL_OK;
}

static void add_marked(hl_view marker, hl_names *out)
{
    const char *end = NULL;
    for (const char *at = marker.data;
         (at = memmem(at, marker.size - (size_t)(at - marker.data), SUFFIX, strlen(SUFFIX))); at++)
        end = at;
    if (end)
        hl_vec_push(out, hl_text_of_view(hl_view_at(marker.data, (size_t)(end - marker.data))));
}

static hl_status read_lines(hl_storage *storage, const char *path, hl_names *out, hl_error *err)
{
    hl_buf content = {0};
    hl_status status = hl_storage_read(storage, path, &content, err);
    for (const char *line = hl_buf_text(&content); status == HL_OK && *line;) {
        const char *end = strchrnul(line, '\n');
        add_marked(hl_view_at(line, (size_t)(end - line)), out);
        line = *end ? end + 1 : end;
    }
    hl_buf_free(&content);
    return status;
}

static hl_status read_folder(hl_storage *storage, const char *root, const char *folder, hl_names *out, hl_error *err)
{
    hl_entries entries = {0};
    char *dir = hl_path_join(root, folder);
    hl_status status = storage->ops->list(storage, dir, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        const hl_entry *entry = &entries.items[i];
        char *inner = hl_path_join(folder, entry->name);
        char *path = hl_path_join(root, inner);
        if (entry->is_dir)
            status = read_folder(storage, root, inner, out, err);
        else if (hl_text_starts_with(inner, "MARKERS") && !strchr(inner, '.'))
            status = read_lines(storage, path, out, err);
        else if (!hl_text_ends_with(inner, ".crc"))
            add_marked(hl_view_of(inner), out);
        free(path);
        free(inner);
    }
    free(dir);
    hl_entries_free(&entries);
    return status;
}

hl_status hl_markers_read(hl_table *table, const hl_time *time, hl_names *out, hl_error *err)
{
    char *root = hl_path_join(TEMP_DIR, time->text);
    hl_status status = read_folder(table->storage, root, "", out, err);
    free(root);
    return status;
}

char *hl_markers_new_folder(const hl_time *time)
{
    char uuid[HL_UUID_LENGTH + 1];
    hl_uuid_new(uuid);
    return hl_format(TEMP_DIR "/%s/%s", time->text, uuid);
}

hl_status hl_markers_remove(hl_table *table, const hl_time *time, hl_error *err)
{
    char *root = hl_path_join(TEMP_DIR, time->text);
    hl_status status = table->storage->ops->remove_tree(table->storage, root, err);
    free(root);
    return status;
}

static hl_status remove_file(void *context, size_t index, hl_error *err)
{
    const marker_files *self = context;
    char *path = path_of(self, index);
    hl_status status = self->storage->ops->remove(self->storage, path, err);
    free(path);
    return status;
}

hl_status hl_markers_remove_own(hl_table *table, const hl_time *time, hl_error *err)
{
    marker_files files = {table->storage, time};
    return table->storage->remote && table->storage->remote->lacks_folders
               ? hl_storage_each(table->storage, 2, remove_file, &files, err)
               : hl_markers_remove(table, time, err);
}

hl_status hl_markers_sweep(hl_table *table, const hl_timeline *timeline, hl_error *err)
{
    hl_storage *storage = table->storage;
    hl_entries entries = {0};
    hl_status status = storage->ops->list(storage, TEMP_DIR, &entries, err);
    for (size_t i = 0; status == HL_OK && i < entries.count; i++) {
        hl_time time;
        if (!hl_time_parse(hl_view_of(entries.items[i].name), &time))
            continue;
        const hl_instant *instant = hl_timeline_find(timeline, &time);
        if (!instant || instant->state == HL_STATE_COMPLETED)
            status = hl_markers_remove(table, &time, err);
    }
    hl_entries_free(&entries);
    return status;
}
