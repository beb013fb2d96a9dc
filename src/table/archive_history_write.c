#include <inttypes.h>

#include "format/parquet.h"
#include "table/archive_forms.h"

enum {
    FILES_TO_MERGE = 10,
    HIGHEST_LEVEL = 9,          /* It is one digit in a name. */
    LARGE_FILE_BYTES = 8 << 20, /* Such a file is left as it is. */
    ROW_GROUP_BYTES = 4 << 20,
};

typedef struct history {
    hl_table *table;
    hl_field schema;
    int64_t manifest;
    hl_entries before; /* The files that it lists. */
    hl_entries files;  /* Those that the next will. */
} history;

/* What a new file is made of: rows, or older files. */
typedef struct contents {
    const hl_batch *rows;
    const hl_entries *sources;
} contents;

static hl_field make_schema(void)
{
    hl_field schema = hl_schema_make();
    hl_field_add(&schema, hl_field_make("instantTime", HL_TYPE_STRING));
    hl_field_add(&schema, hl_field_make("completionTime", HL_TYPE_STRING));
    hl_field_add(&schema, hl_field_make("action", HL_TYPE_STRING));
    hl_field_add(&schema, hl_field_make("metadata", HL_TYPE_BINARY));
    hl_field_add(&schema, hl_field_make("plan", HL_TYPE_BINARY));
    hl_field version = hl_field_make("version", HL_TYPE_INT);
    version.nullable = false;
    hl_field_add(&schema, version);
    return schema;
}

static bool is_listed(const hl_entries *files, const char *name)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].name, name) == 0)
            return true;
    return false;
}

static hl_status add_rows(void *writer, const hl_batch *rows, hl_error *err)
{
    return hl_parquet_writer_add(writer, rows, err);
}

static hl_status fill_file(history *self, hl_output *output, contents from, hl_error *err)
{
    hl_parquet_writer *writer = NULL;
    hl_status status =
        hl_parquet_writer_open(output, &self->schema, &(hl_parquet_settings){"zstd", ROW_GROUP_BYTES}, &writer, err);
    if (status == HL_OK && from.rows)
        status = add_rows(writer, from.rows, err);
    for (size_t i = 0; status == HL_OK && from.sources && i < from.sources->count; i++)
        status = hl_history_file_read(self->table, from.sources->items[i].name, &self->schema, add_rows, writer, err);
    if (status == HL_OK)
        status = hl_parquet_writer_finish(writer, NULL, err);
    hl_parquet_writer_free(writer);
    return status == HL_OK ? output->finish(output, err) : status;
}

static hl_status write_file(history *self, const hl_history_span *span, contents from, hl_error *err)
{
    hl_storage *storage = self->table->storage;
    char *name = hl_format("%s_%s_%d.parquet", span->first.text, span->last.text, span->level);
    char *path = hl_path_join(self->table->dialect.archive_dir, name);
    hl_output *output = NULL;
    /* A file of this name that no manifest lists is what an interrupted run left. */
    hl_status status = is_listed(&self->before, name)
                           ? hl_fail(err, HL_EXISTS, "%s/%s is in use", storage->location, path)
                           : storage->ops->remove(storage, path, err);
    if (status == HL_OK)
        status = storage->ops->begin(storage, path, &output, err);
    if (status == HL_OK)
        status = fill_file(self, output, from, err);
    if (status == HL_OK)
        hl_vec_push(&self->files, (hl_entry){.name = hl_text_copy(name), .size = output->size});
    hl_output_close(output);
    free(path);
    free(name);
    return status;
}

static void widen(hl_history_span *span, const hl_time *first, const hl_time *last)
{
    if (!hl_time_is_set(&span->first) || hl_time_compare(first, &span->first) < 0)
        span->first = *first;
    if (hl_time_compare(last, &span->last) > 0)
        span->last = *last;
}

static void append_bytes(hl_column *column, const hl_buf *bytes)
{
    if (bytes->size)
        hl_column_append_view(column, hl_buf_view(bytes));
    else
        hl_column_append_null(column);
}

static void append_entry(const hl_table *table, const hl_archive_entry *entry, hl_batch *rows)
{
    const hl_instant *instant = &entry->instant;
    hl_column_append_view(&rows->children[0], hl_view_of(instant->time.text));
    hl_column_append_view(&rows->children[1], hl_view_of(instant->completed.text));
    hl_column_append_view(&rows->children[2], hl_view_of(hl_action_name(table, instant->action, HL_STATE_COMPLETED)));
    append_bytes(&rows->children[3], &entry->metadata);
    append_bytes(&rows->children[4], &entry->plan);
    hl_column_append_int32(&rows->children[5], 1);
    rows->length++;
}

/* Leaves out what an interrupted run has archived already. */
static hl_status add_entries(history *self, const hl_archive_entry *entries, size_t count, uint64_t *bytes,
                             hl_error *err)
{
    hl_timeline archived = {0};
    hl_batch rows = hl_column_make(&self->schema);
    hl_history_span span = {0};
    hl_status status = hl_archive_load_since(self->table, &entries[0].instant.time, &archived, err);
    for (const hl_archive_entry *entry = entries; entry != entries + count; entry++)
        if (!hl_timeline_find(&archived, &entry->instant.time)) {
            append_entry(self->table, entry, &rows);
            widen(&span, &entry->instant.time, &entry->instant.time);
        }
    if (status == HL_OK && rows.length)
        status = write_file(self, &span, (contents){.rows = &rows}, err);
    if (status == HL_OK && rows.length)
        *bytes += self->files.items[self->files.count - 1].size;
    hl_column_free(&rows);
    hl_vec_free(&archived);
    return status;
}

static bool is_mergeable(const hl_entry *file, int level, hl_history_span *out)
{
    return file->size < LARGE_FILE_BYTES && hl_history_name_parse(file->name, out) && out->level == level;
}

static hl_status merge_level(history *self, int level, hl_error *err)
{
    hl_history_span span;
    size_t count = 0;
    for (size_t i = 0; i < self->files.count; i++)
        count += is_mergeable(&self->files.items[i], level, &span);
    if (count < FILES_TO_MERGE)
        return HL_OK;

    hl_history_span whole = {.level = level + 1};
    hl_entries sources = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->files.count; i++)
        if (is_mergeable(&self->files.items[i], level, &span)) {
            widen(&whole, &span.first, &span.last);
            hl_vec_push(&sources, self->files.items[i]);
        } else {
            self->files.items[kept++] = self->files.items[i];
        }
    self->files.count = kept;
    hl_status status = write_file(self, &whole, (contents){.sources = &sources}, err);
    hl_entries_free(&sources);
    return status;
}

static hl_status put(const history *self, const char *name, const char *text, hl_error *err)
{
    hl_storage *storage = self->table->storage;
    char *path = hl_path_join(self->table->dialect.archive_dir, name);
    hl_status status = storage->ops->replace(storage, path, hl_view_of(text), err);
    free(path);
    return status;
}

/* The pointer decides. A manifest beyond it is what an interrupted run left, and is replaced. */
static hl_status publish(const history *self, hl_error *err)
{
    json_t *manifest = json_pack("{s:[]}", "files");
    for (size_t i = 0; i < self->files.count; i++)
        json_array_append_new(json_object_get(manifest, "files"),
                              json_pack("{s:s,s:I}", "fileName", self->files.items[i].name, "fileLen",
                                        (json_int_t)self->files.items[i].size));
    char *text = json_dumps(manifest, JSON_COMPACT);
    char *name = hl_format(HL_MANIFEST_PREFIX "%" PRId64, self->manifest + 1);
    hl_status status = put(self, name, text, err);
    if (status == HL_OK)
        status = put(self, HL_MANIFEST_POINTER, name + strlen(HL_MANIFEST_PREFIX), err);
    free(name);
    free(text);
    json_decref(manifest);
    return status;
}

/* The manifest before the new one stays, with its files, for readers that have it open. */
static bool is_obsolete(const history *self, const char *name)
{
    int64_t number;
    hl_history_span span;
    if (hl_text_starts_with(name, HL_MANIFEST_PREFIX))
        return hl_parse_int64(hl_view_of(name + strlen(HL_MANIFEST_PREFIX)), &number) && number < self->manifest;
    return hl_history_name_parse(name, &span) && !is_listed(&self->files, name) && !is_listed(&self->before, name);
}

static hl_status sweep(const history *self, hl_error *err)
{
    hl_storage *storage = self->table->storage;
    hl_entries stored = {0};
    hl_status status = storage->ops->list(storage, self->table->dialect.archive_dir, &stored, err);
    for (size_t i = 0; status == HL_OK && i < stored.count; i++) {
        char *path = hl_path_join(self->table->dialect.archive_dir, stored.items[i].name);
        if (is_obsolete(self, stored.items[i].name))
            status = storage->ops->remove(storage, path, err);
        free(path);
    }
    hl_entries_free(&stored);
    return status;
}

hl_status hl_archive_add_history(hl_table *table, const hl_archive_entry *entries, size_t count, uint64_t *bytes,
                                 hl_error *err)
{
    history self = {.table = table, .schema = make_schema()};
    hl_status status = hl_history_manifest_read(table, &self.manifest, &self.before, err);
    for (size_t i = 0; i < self.before.count; i++)
        hl_vec_push(&self.files,
                    (hl_entry){.name = hl_text_copy(self.before.items[i].name), .size = self.before.items[i].size});
    if (status == HL_OK)
        status = add_entries(&self, entries, count, bytes, err);
    for (int level = 0; status == HL_OK && level < HIGHEST_LEVEL; level++)
        status = merge_level(&self, level, err);
    if (status == HL_OK)
        status = publish(&self, err);
    if (status == HL_OK)
        status = sweep(&self, err);
    hl_entries_free(&self.files);
    hl_entries_free(&self.before);
    hl_field_free(&self.schema);
    return status;
}
