#include <inttypes.h>

#include "format/parquet.h"
#include "table/archive_forms.h"
#include "table/instant_name.h"
#include "table/member.h"

enum {
    COLUMN_TIME,
    COLUMN_COMPLETED,
    COLUMN_ACTION,
    COLUMN_CONTENT,
};

/* The pointer is written last, so it names a manifest that is whole; without it, the highest must do. 0 for none. */
static hl_status find_manifest(hl_table *table, int64_t *out, hl_error *err)
{
    hl_storage *storage = table->storage;
    char *path = hl_path_join(table->dialect.archive_dir, HL_MANIFEST_POINTER);
    hl_buf pointer = {0};
    hl_entries entries = {0};
    hl_status status = hl_storage_read(storage, path, &pointer, err);
    *out = 0;
    if (status == HL_NOT_FOUND || (status == HL_OK && !hl_parse_int64(hl_view_trim(hl_buf_view(&pointer)), out)))
        status = storage->ops->list(storage, table->dialect.archive_dir, &entries, err);
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i].name;
        int64_t number;
        if (hl_text_starts_with(name, HL_MANIFEST_PREFIX) &&
            hl_parse_int64(hl_view_of(name + strlen(HL_MANIFEST_PREFIX)), &number))
            *out = HL_MAX(*out, number);
    }
    hl_entries_free(&entries);
    hl_buf_free(&pointer);
    free(path);
    return status;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const hl_entry *)a)->name, ((const hl_entry *)b)->name);
}

static hl_status list_files(hl_table *table, int64_t number, hl_entries *out, hl_error *err)
{
    char *path = hl_format("%s/" HL_MANIFEST_PREFIX "%" PRId64, table->dialect.archive_dir, number);
    hl_buf text = {0};
    json_t *manifest = NULL;
    hl_status status = hl_storage_read(table->storage, path, &text, err);
    if (status == HL_OK)
        manifest = json_loads(hl_buf_text(&text), 0, NULL);
    const json_t *files = json_object_get(manifest, "files");
    if (status == HL_OK && !json_is_array(files))
        status =
            hl_fail(err, HL_CORRUPT, "%s/%s is damaged: it is not a list of files", table->storage->location, path);
    for (size_t i = 0; i < json_array_size(files); i++)
        hl_vec_push(out, (hl_entry){.name = hl_text_copy(hl_member_text(json_array_get(files, i), "fileName")),
                                    .size = hl_member_count(json_array_get(files, i), "fileLen")});
    hl_vec_sort(out, by_name);
    json_decref(manifest);
    hl_buf_free(&text);
    free(path);
    return status;
}

hl_status hl_history_manifest_read(hl_table *table, int64_t *number, hl_entries *files, hl_error *err)
{
    hl_status status = find_manifest(table, number, err);
    return status == HL_OK && *number > 0 ? list_files(table, *number, files, err) : status;
}

bool hl_history_name_parse(const char *name, hl_history_span *out)
{
    const char *first_end = strchr(name, '_');
    const char *last_end = first_end ? strchr(first_end + 1, '_') : NULL;
    if (!last_end || last_end[1] < '0' || last_end[1] > '9' || strcmp(last_end + 2, ".parquet") != 0)
        return false;
    out->level = last_end[1] - '0';
    return hl_time_parse(hl_view_at(name, (size_t)(first_end - name)), &out->first) &&
           hl_time_parse(hl_view_at(first_end + 1, (size_t)(last_end - first_end - 1)), &out->last);
}

static hl_view cell(const hl_batch *rows, size_t column, size_t row)
{
    const hl_column *values = &rows->children[column];
    return hl_column_is_null(values, row) ? hl_view_of("") : hl_column_view(values, row);
}

static hl_status visit_row(const hl_batch *rows, size_t row, const hl_archive_visitor *visitor, hl_error *err)
{
    hl_instant instant = {.state = HL_STATE_COMPLETED};
    if (!hl_time_parse(cell(rows, COLUMN_TIME, row), &instant.time) ||
        hl_time_compare(&instant.time, &visitor->since) < 0 ||
        !hl_action_parse(cell(rows, COLUMN_ACTION, row), &instant.action))
        return HL_OK;
    instant.is_completion_stored = hl_time_parse(cell(rows, COLUMN_COMPLETED, row), &instant.completed);
    json_t *content = NULL;
    hl_status status =
        visitor->wants_content ? hl_instant_decode(cell(rows, COLUMN_CONTENT, row), &content, err) : HL_OK;
    if (status == HL_OK)
        status = visitor->visit(visitor->context, &instant, content, err);
    else
        hl_error_add_context(err, "instant %s is damaged", instant.time.text);
    json_decref(content);
    return status;
}

static hl_status visit_rows(void *visitor, const hl_batch *rows, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++)
        status = visit_row(rows, row, visitor, err);
    return status;
}

hl_status hl_history_file_read(hl_table *table, const char *name, const hl_field *wanted,
                               hl_status (*take)(void *context, const hl_batch *rows, hl_error *err), void *context,
                               hl_error *err)
{
    char *path = hl_path_join(table->dialect.archive_dir, name);
    hl_input *file = NULL;
    hl_parquet_reader *reader = NULL;
    hl_batch rows = {0};
    hl_status status = table->storage->ops->open(table->storage, path, &file, err);
    if (status == HL_OK)
        status = hl_parquet_reader_open(file, &reader, err);
    for (size_t group = 0; status == HL_OK && group < hl_parquet_reader_groups(reader); group++) {
        status = hl_parquet_reader_start(reader, group, wanted, err);
        while (status == HL_OK && (status = hl_parquet_reader_next(reader, &rows, err)) == HL_OK && rows.length > 0) {
            status = take(context, &rows, err);
            if (status != HL_OK)
                hl_error_add_context(err, "%s", file->location);
        }
    }
    hl_column_free(&rows);
    hl_parquet_reader_free(reader);
    hl_input_close(file);
    free(path);
    return status;
}

hl_status hl_archive_visit_history(hl_table *table, const hl_archive_visitor *visitor, hl_error *err)
{
    hl_field wanted = hl_schema_make();
    hl_field_add(&wanted, hl_field_make("instantTime", HL_TYPE_STRING));
    hl_field_add(&wanted, hl_field_make("completionTime", HL_TYPE_STRING));
    hl_field_add(&wanted, hl_field_make("action", HL_TYPE_STRING));
    if (visitor->wants_content)
        hl_field_add(&wanted, hl_field_make("metadata", HL_TYPE_BINARY));

    int64_t manifest;
    hl_entries files = {0};
    hl_archive_visitor each = *visitor;
    hl_status status = hl_history_manifest_read(table, &manifest, &files, err);
    for (size_t i = 0; status == HL_OK && i < files.count; i++) {
        hl_history_span span;
        if (!hl_history_name_parse(files.items[i].name, &span) || hl_time_compare(&span.last, &visitor->since) >= 0)
            status = hl_history_file_read(table, files.items[i].name, &wanted, visit_rows, &each, err);
    }
    hl_entries_free(&files);
    hl_field_free(&wanted);
    return status;
}
