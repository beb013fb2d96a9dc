#include "storage/overlap.h"
#include "table/file_name.h"
#include "table/file_view.h"

/* Deeper than this, folders are taken to be linked in a circle. */
enum {
    MAX_DEPTH = 32
};

char *hl_partition_normalize(const char *partition)
{
    hl_buf path = {0};
    for (const char *at = partition; *at; at += *at == '/') {
        size_t size = strcspn(at, "/");
        if (size > 1 || (size == 1 && *at != '.')) {
            hl_buf_append(&path, "/", path.size > 0);
            hl_buf_append(&path, at, size);
        }
        at += size;
    }
    return hl_buf_take_text(&path);
}

hl_status hl_partition_mark(hl_table *table, const char *partition, const hl_time *time, hl_error *err)
{
    int depth = *partition != '\0';
    for (const char *at = partition; *at; at++)
        depth += *at == '/';
    char *path = hl_path_join(partition, HL_PARTITION_MARKER);
    char *text = hl_format("#partition metadata\ncommitTime=%s\npartitionDepth=%d\n", time->text, depth);
    hl_input *existing = NULL;
    /* Looking first spares a durable write in the usual case. */
    hl_status status = table->storage->ops->open(table->storage, path, &existing, err);
    if (status == HL_NOT_FOUND)
        status = table->storage->ops->create(table->storage, path, hl_view_of(text), err);
    hl_input_close(existing);
    free(text);
    free(path);
    return status == HL_EXISTS ? HL_OK : status;
}

typedef struct folders {
    hl_table *table;
    int depth;
    hl_names paths;
    hl_names *partitions; /* For each. */
} folders;

static hl_status list_under(hl_table *table, const char *dir, int depth, hl_names *out, hl_error *err);

static hl_status list_under_one(void *context, size_t index, hl_error *err)
{
    folders *self = context;
    return list_under(self->table, self->paths.items[index], self->depth, &self->partitions[index], err);
}

static hl_status list_under_each(folders *self, hl_names *out, hl_error *err)
{
    self->partitions = hl_alloc(self->paths.count, sizeof *self->partitions);
    hl_status status = hl_storage_each(self->table->storage, self->paths.count, list_under_one, self, err);
    for (size_t i = 0; i < self->paths.count; i++) {
        for (size_t j = 0; j < self->partitions[i].count; j++)
            hl_vec_push(out, self->partitions[i].items[j]);
        hl_vec_free(&self->partitions[i]);
    }
    free(self->partitions);
    return status;
}

/* A partition may lie inside another, since a value may hold slashes. A table inside the table is left alone. */
static hl_status list_under(hl_table *table, const char *dir, int depth, hl_names *out, hl_error *err)
{
    if (depth > MAX_DEPTH)
        return hl_fail(err, HL_CORRUPT, "%s/%s is more than %d folders deep", table->storage->location, dir, MAX_DEPTH);
    hl_entries entries = {0};
    hl_status status = table->storage->ops->list(table->storage, dir, &entries, err);
    bool is_partition = false;
    bool is_other_table = false;
    for (size_t i = 0; i < entries.count; i++) {
        is_partition |= hl_text_starts_with(entries.items[i].name, HL_PARTITION_MARKER);
        is_other_table |= depth > 0 && strcmp(entries.items[i].name, ".hoodie") == 0;
    }
    if (is_partition && !is_other_table)
        hl_names_add(out, dir);
    bool is_unpartitioned = is_partition && depth == 0 && table->config.partition_fields.count == 0;
    folders children = {table, depth + 1};
    for (size_t i = 0; !is_other_table && !is_unpartitioned && i < entries.count; i++)
        if (entries.items[i].is_dir && strcmp(entries.items[i].name, ".hoodie") != 0)
            hl_vec_push(&children.paths, hl_path_join(dir, entries.items[i].name));
    if (status == HL_OK)
        status = list_under_each(&children, out, err);
    hl_names_free(&children.paths);
    hl_entries_free(&entries);
    return status;
}

hl_status hl_table_list_partitions(hl_table *table, hl_names *out, hl_error *err)
{
    hl_status status = list_under(table, "", 0, out, err);
    hl_names_sort(out);
    return status;
}
