#include "services/diff_lines.h"

#include "base/log.h"
#include "base/options.h"
#include "columns/convert.h"
#include "output/json.h"
#include "read/prefetch.h"
#include "table/schema.h"

typedef struct side {
    hl_storage *storage;
    hl_table *table;
    hl_snapshot *snapshot;
    hl_field stored;  /* Borrows the snapshot's columns, less Hudi's own. */
    hl_field wanted;  /* Those that are read, */
    hl_field ordered; /* and the same with the fields of structs in the order of their names. */
    hl_field_paths key;
} side;

static hl_status open_side(const char *location, const hl_options *options, const hl_runtime *runtime, side *out,
                           hl_error *err)
{
    hl_status status = hl_storage_open(location, options, &out->storage, err);
    if (status == HL_OK)
        status = hl_table_load(out->storage, &out->table, err);
    if (status == HL_OK)
        status = hl_snapshot_open(out->storage, options, runtime, &out->snapshot, err);
    if (status != HL_OK)
        return status;
    out->stored = *hl_snapshot_schema(out->snapshot);
    out->stored.children += HL_META_COUNT;
    out->stored.child_count -= HL_META_COUNT;
    return HL_OK;
}

static void free_side(side *self)
{
    hl_vec_free(&self->key);
    hl_field_free(&self->ordered);
    hl_field_free(&self->wanted);
    hl_snapshot_free(self->snapshot);
    hl_table_free(self->table);
    hl_storage_free(self->storage);
}

/* By the fields' values, because two tables may spell the same record key differently. */
static hl_status choose_key(const side sides[2], const hl_options *options, hl_names *out, hl_error *err)
{
    char *a = hl_names_join(&sides[0].table->config.key_fields, ",");
    char *b = hl_names_join(&sides[1].table->config.key_fields, ",");
    const char *given = hl_options_get(options, "key");
    hl_status status = HL_OK;
    if (!given && *a && *b && strcmp(a, b) != 0)
        status = hl_fail(err, HL_BAD_OPTION, "the tables have different keys, %s and %s; choose one with --key", a, b);
    hl_names_split(given ? given : *a ? a : b, ',', out);
    free(a);
    free(b);
    return status;
}

static hl_status choose_columns(const side sides[2], const hl_options *options, hl_names *out, hl_error *err)
{
    const char *given = hl_options_get(options, "columns");
    hl_names_split(given, ',', out);
    if (given && !out->count)
        return hl_fail(err, HL_BAD_OPTION, "--columns names no column");
    for (size_t s = 0; !given && s < 2; s++)
        for (size_t i = 0; i < sides[s].stored.child_count; i++)
            if (!hl_names_contain(out, sides[s].stored.children[i].name))
                hl_names_add(out, sides[s].stored.children[i].name);
    for (size_t i = 0; i < out->count; i++)
        if (!hl_field_child(&sides[0].stored, out->items[i]) && !hl_field_child(&sides[1].stored, out->items[i]))
            return hl_fail(err, HL_BAD_OPTION, "neither table has a column '%s'", out->items[i]);
    return HL_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const hl_field *)a)->name, ((const hl_field *)b)->name);
}

/* Engines infer fields in different orders. */
static void order_by_name(hl_field *field)
{
    if (field->type == HL_TYPE_STRUCT && field->child_count)
        qsort(field->children, field->child_count, sizeof *field->children, compare_names);
    for (size_t i = 0; i < field->child_count; i++)
        order_by_name(&field->children[i]);
}

static hl_status plan_side(side *self, const hl_names *key, const hl_names *columns, hl_error *err)
{
    self->wanted = hl_schema_make();
    for (size_t i = 0; i < columns->count; i++)
        hl_schema_project(&self->stored, columns->items[i], &self->wanted);
    for (size_t i = 0; i < key->count; i++)
        hl_schema_project(&self->stored, key->items[i], &self->wanted);
    self->ordered = hl_field_copy(&self->wanted);
    for (size_t i = 0; i < self->ordered.child_count; i++)
        order_by_name(&self->ordered.children[i]);
    /* A table without commits has no columns. */
    hl_status status =
        self->stored.child_count ? hl_field_paths_find(&self->ordered, key, "key", &self->key, err) : HL_OK;
    if (status != HL_OK)
        hl_error_add_context(err, "%s", self->storage->location);
    return status;
}

static void warn_of_unlike_columns(const side sides[2], const hl_names *columns)
{
    for (size_t i = 0; sides[0].stored.child_count && sides[1].stored.child_count && i < columns->count; i++) {
        const hl_field *a = hl_field_child(&sides[0].ordered, columns->items[i]);
        const hl_field *b = hl_field_child(&sides[1].ordered, columns->items[i]);
        if (!a || !b) {
            hl_log(HL_LOG_WARNING, "%s has no column %s, which counts as null there",
                   sides[a != NULL].storage->location, columns->items[i]);
        } else if (!hl_field_same_type(a, b)) {
            hl_buf types = {0};
            hl_field_print_type(a, &types);
            hl_buf_append_text(&types, " and ");
            hl_field_print_type(b, &types);
            hl_log(HL_LOG_WARNING, "the column %s has the types %s, and is compared as it prints", a->name,
                   hl_buf_text(&types));
            hl_buf_free(&types);
        }
    }
}

static void append_key(const hl_field_paths *key, const hl_batch *rows, size_t row, hl_json_scratch *scratch,
                       hl_buf *out)
{
    for (size_t i = 0; i < key->count; i++) {
        const hl_field_path *path = &key->items[i];
        hl_buf_append_byte(out, i ? ',' : '{');
        hl_json_append_string(hl_view_of(path->name), out);
        hl_buf_append_byte(out, ':');
        if (hl_field_path_value(path, rows, row).is_null)
            hl_buf_append_text(out, "null");
        else
            hl_json_append_value(hl_field_path_column(path, rows), path->field, row, scratch, out);
    }
    hl_buf_append_text(out, key->count ? "}\n" : "\n");
}

static hl_status add_lines(const side *self, const hl_diff_lines *lines, const hl_batch *rows, hl_sorter *sorter,
                           hl_error *err)
{
    HL_VEC(ptrdiff_t) places = {0};
    for (size_t i = 0; i < lines->columns.count; i++)
        hl_vec_push(&places, hl_field_index(&self->ordered, lines->columns.items[i]));
    hl_json_scratch scratch = {0};
    hl_batch batch = hl_column_make(&lines->schema);
    hl_column *text = &batch.children[0];
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        append_key(&self->key, rows, row, &scratch, &text->values);
        for (size_t i = 0; i < places.count; i++) {
            ptrdiff_t at = places.items[i];
            if (at < 0)
                hl_buf_append_text(&text->values, "null");
            else
                hl_json_append_value(&rows->children[at], &self->ordered.children[at], row, &scratch, &text->values);
            hl_buf_append_byte(&text->values, '\n');
        }
        hl_column_end_bytes(text);
        batch.length++;
        if (row + 1 == rows->length || text->values.size >= HL_MIB) {
            status = hl_sorter_add(sorter, &batch, err);
            hl_column_truncate(&batch, 0);
        }
    }
    hl_column_free(&batch);
    hl_json_scratch_free(&scratch);
    hl_vec_free(&places);
    return status;
}

static hl_status read_side(const side *self, const hl_diff_lines *lines, size_t threads, hl_sorter *sorter,
                           hl_error *err)
{
    hl_scan *scan = NULL;
    hl_status status = hl_scan_open(self->snapshot, &self->wanted, NULL, 0, &scan, err);
    hl_prefetch *prefetch = status == HL_OK ? hl_prefetch_new(scan, threads) : NULL;
    for (bool has_more = true; status == HL_OK && has_more;) {
        hl_batch rows = {0};
        status = hl_prefetch_next(prefetch, &rows, err);
        has_more = status == HL_OK && rows.length;
        if (has_more)
            status = hl_column_convert(&rows, &self->wanted, &self->ordered, err);
        if (has_more && status == HL_OK)
            status = add_lines(self, lines, &rows, sorter, err);
        hl_column_free(&rows);
    }
    hl_prefetch_free(prefetch);
    hl_scan_free(scan);
    return status;
}

hl_status hl_diff_lines_read(const char *const locations[2], const hl_options *options, hl_diff_lines *out,
                             hl_error *err)
{
    *out = (hl_diff_lines){.schema = hl_schema_make()};
    hl_field_add(&out->schema, hl_field_make("line", HL_TYPE_STRING));
    hl_vec_push(&out->order, (hl_field_path){"line", &out->schema.children[0], .depth = 1});
    hl_runtime runtime;
    hl_runtime_init(&runtime, options);
    side sides[2] = {0};
    hl_names key = {0};

    hl_status status = HL_OK;
    for (size_t s = 0; status == HL_OK && s < 2; s++)
        status = open_side(locations[s], options, &runtime, &sides[s], err);
    if (status == HL_OK)
        status = choose_key(sides, options, &key, err);
    if (status == HL_OK)
        status = choose_columns(sides, options, &out->columns, err);
    for (size_t s = 0; status == HL_OK && s < 2; s++)
        status = plan_side(&sides[s], &key, &out->columns, err);
    if (status == HL_OK)
        warn_of_unlike_columns(sides, &out->columns);
    for (size_t s = 0; status == HL_OK && s < 2; s++) {
        /* The two sorts take the place of a query's engine, and leave room for batches that are read ahead. */
        out->sorted[s] = hl_sorter_new(&out->order, hl_runtime_share(&runtime, HL_SHARE_SQL) / 3, NULL);
        status = read_side(&sides[s], out, HL_MIN(runtime.threads, 2), out->sorted[s], err);
    }

    free_side(&sides[0]);
    free_side(&sides[1]);
    hl_names_free(&key);
    hl_runtime_free(&runtime);
    return status;
}

void hl_diff_lines_free(hl_diff_lines *lines)
{
    hl_sorter_free(lines->sorted[0]);
    hl_sorter_free(lines->sorted[1]);
    hl_vec_free(&lines->order);
    hl_field_free(&lines->schema);
    hl_names_free(&lines->columns);
}
