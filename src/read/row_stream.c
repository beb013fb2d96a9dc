#include "read/row_stream.h"

#include <strings.h>

#include "base/options.h"
#include "base/text.h"
#include "columns/batch_stream.h"
#include "read/prefetch.h"
#include "read/snapshot.h"
#include "table/schema.h"

enum {
    MOST_TRIES = 3
};

typedef struct row_stream {
    /* These four are unused in a stream that borrows them. */
    hl_options *options;
    hl_runtime runtime;
    hl_storage *storage;
    size_t own_rows_left;

    hl_snapshot *snapshot;
    hl_field wanted;
    hl_scan *scan;
    hl_prefetch *prefetch;
    size_t *rows_left;
} row_stream;

/* As in Spark, case matters only where two names differ by nothing else. */
static hl_status find_column(const hl_field *schema, const char *name, const hl_field **out, hl_error *err)
{
    *out = hl_field_child(schema, name);
    for (size_t i = 0; !*out && i < schema->child_count; i++)
        if (strcasecmp(schema->children[i].name, name) == 0)
            *out = &schema->children[i];
    if (*out)
        return HL_OK;
    hl_field own = {.children = schema->children + HL_META_COUNT, .child_count = schema->child_count - HL_META_COUNT};
    hl_buf names = {0};
    hl_schema_print_names(&own, &names);
    hl_error_set(err, HL_BAD_OPTION, "the table has no column '%s'; it has %s", name,
                 names.size ? hl_buf_text(&names) : "none yet");
    hl_buf_free(&names);
    return HL_BAD_OPTION;
}

static void add_once(hl_field *wanted, const hl_field *column)
{
    if (!hl_field_child(wanted, column->name))
        hl_field_add(wanted, hl_field_copy(column));
}

static hl_status choose_columns(const hl_field *schema, const hl_options *options, hl_field *wanted, hl_error *err)
{
    const char *list = hl_options_text(options, "columns");
    size_t first = hl_options_boolean(options, "meta") ? 0 : HL_META_COUNT;
    for (size_t i = first; i < (list ? HL_META_COUNT : schema->child_count); i++)
        hl_field_add(wanted, hl_field_copy(&schema->children[i]));

    hl_names names = {0};
    hl_names_split(list, ',', &names);
    hl_status status = list && !names.count ? hl_fail(err, HL_BAD_OPTION, "--columns names no column") : HL_OK;
    for (size_t i = 0; status == HL_OK && i < names.count; i++) {
        const hl_field *column;
        status = find_column(schema, names.items[i], &column, err);
        if (status == HL_OK)
            add_once(wanted, column);
    }
    hl_names_free(&names);
    return status;
}

static hl_status next_rows(void *context, hl_batch *out, hl_error *err)
{
    row_stream *self = context;
    if (*self->rows_left == 0)
        return HL_OK;
    hl_status status = self->options ? hl_cancellation_check(self->options->cancellation, err) : HL_OK;
    if (status == HL_OK)
        status = hl_prefetch_next(self->prefetch, out, err);
    if (status == HL_OK && out->length > *self->rows_left) {
        hl_batch first = hl_column_make_like(out);
        hl_column_append_range(&first, out, 0, *self->rows_left);
        hl_column_free(out);
        *out = first;
    }
    *self->rows_left -= status == HL_OK ? out->length : 0;
    return status;
}

static void free_stream(void *context)
{
    row_stream *self = context;
    hl_prefetch_free(self->prefetch);
    hl_scan_free(self->scan);
    hl_field_free(&self->wanted);
    hl_snapshot_free(self->snapshot);
    hl_storage_free(self->storage);
    hl_runtime_free(&self->runtime);
    hl_options_free(self->options);
    free(self);
}

/* Takes `self`, which has its snapshot. */
static hl_status start(row_stream *self, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    self->wanted = hl_schema_make();
    hl_status status = choose_columns(hl_snapshot_schema(self->snapshot), options, &self->wanted, err);
    if (status == HL_OK)
        status = hl_scan_open(self->snapshot, &self->wanted, NULL, 0, &self->scan, err);
    if (status != HL_OK) {
        free_stream(self);
        return status;
    }
    /* A glance at a table reads no further than it must, and shows the same rows each time. */
    self->prefetch =
        hl_prefetch_new(self->scan, *self->rows_left <= HL_BATCH_ROWS ? 1 : self->snapshot->runtime->threads);
    hl_stream_export(&self->wanted, (hl_batch_source){self, next_rows, free_stream}, out);
    return HL_OK;
}

size_t hl_row_stream_limit(const hl_options *options)
{
    return hl_options_get(options, "limit") ? (size_t)hl_options_number(options, "limit") : SIZE_MAX;
}

static hl_status open_once(const char *location, const hl_options *options, struct ArrowArrayStream *out, hl_error *err)
{
    *out = (struct ArrowArrayStream){0};
    row_stream *self = hl_new(row_stream);
    self->options = hl_options_copy(options);
    self->own_rows_left = hl_row_stream_limit(options);
    self->rows_left = &self->own_rows_left;
    hl_runtime_init(&self->runtime, options);

    hl_status status = hl_storage_open(location, self->options, &self->storage, err);
    if (status == HL_OK)
        status = hl_snapshot_open(self->storage, self->options, &self->runtime, &self->snapshot, err);
    if (status == HL_OK)
        return start(self, options, out, err);
    free_stream(self);
    return status;
}

/* No row has been given yet, so a snapshot that a writer has overtaken can give way to a newer one. */
hl_status hl_row_stream_open(const char *location, const hl_options *options, struct ArrowArrayStream *out,
                             hl_error *err)
{
    hl_status status = HL_CONFLICT;
    for (int tries = 0; status == HL_CONFLICT && tries < MOST_TRIES; tries++)
        status = open_once(location, options, out, err);
    return status;
}

hl_status hl_row_stream_over(hl_snapshot *snapshot, const hl_options *options, size_t *rows_left,
                             struct ArrowArrayStream *out, hl_error *err)
{
    *out = (struct ArrowArrayStream){0};
    row_stream *self = hl_new(row_stream);
    self->snapshot = snapshot;
    self->rows_left = rows_left;
    return start(self, options, out, err);
}
