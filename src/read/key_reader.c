#include "read/key_reader.h"

#include "base/hot.h"
#include "read/ordering.h"
#include "table/schema.h"

/* Old releases recorded `ts` as the ordering field whether or not there was one, and Java then merges without it. */
static bool has_all(const hl_field *schema, const hl_names *names)
{
    hl_field_paths paths = {0};
    hl_error ignored;
    bool found = hl_field_paths_find(schema, names, "ordering", &paths, &ignored) == HL_OK;
    hl_vec_free(&paths);
    return found;
}

hl_status hl_key_reader_init(hl_key_reader *reader, const hl_table_config *config, const hl_field *stored,
                             hl_error *err)
{
    const hl_merge_rule *rule = &config->merge;
    const hl_names none = {0};
    const hl_names *key_names = config->has_meta_values ? &none : &config->key_fields;
    bool is_ordered = (rule->orders_logs || rule->orders_base) && has_all(stored, &rule->ordering_fields);
    const hl_names *ordering_names = is_ordered ? &rule->ordering_fields : &none;

    *reader = (hl_key_reader){.projection = hl_schema_make(), .ordering = hl_column_of(HL_TYPE_BINARY)};
    if (key_names->count == 0)
        hl_schema_project(stored, hl_meta_names[HL_META_RECORD_KEY], &reader->projection);
    for (size_t i = 0; i < key_names->count; i++)
        hl_schema_project(stored, key_names->items[i], &reader->projection);
    for (size_t i = 0; i < ordering_names->count; i++)
        hl_schema_project(stored, ordering_names->items[i], &reader->projection);
    hl_delete_flags_project(rule, stored, &reader->projection);

    reader->delete_flags = hl_delete_flags_find(rule, &reader->projection);
    reader->spelling.names_fields = key_names->count > 1 || config->key_generator == HL_KEYS_COMPLEX;
    hl_status status = hl_field_paths_find(&reader->projection, key_names, "key", &reader->spelling.fields, err);
    if (status == HL_OK)
        status = hl_field_paths_find(&reader->projection, ordering_names, "ordering", &reader->ordering_fields, err);
    return status;
}

HL_HOT static void hash_stored_keys(const hl_column *column, hl_key_hash *hashes)
{
    const hl_column keys = *column; /* A copy, so that the stores below cannot be taken to change it. */
    for (size_t row = 0; row < keys.length; row++)
        hashes[row] = hl_key_hash_of(hl_column_view(&keys, row));
}

static hl_status hash_keys(hl_key_reader *reader, hl_error *err)
{
    const hl_batch *rows = &reader->rows;
    hl_vec_reserve(&reader->hashes, rows->length);
    if (reader->spelling.fields.count == 0) {
        if (rows->children[0].null_count)
            return hl_fail(err, HL_CORRUPT, "a record has no %s", hl_meta_names[HL_META_RECORD_KEY]);
        hash_stored_keys(&rows->children[0], reader->hashes.items);
        return HL_OK;
    }
    for (size_t row = 0; row < rows->length; row++) {
        reader->key.size = 0;
        if (!hl_record_key_append(&reader->spelling, rows, row, &reader->key))
            return hl_fail(err, HL_CORRUPT, "a record has no value in its key field %s",
                           reader->spelling.fields.items[0].name);
        reader->hashes.items[row] = hl_key_hash_of(hl_buf_view(&reader->key));
    }
    return HL_OK;
}

hl_status hl_key_reader_next(hl_key_reader *reader, hl_record_source *source, size_t first, hl_key_run *out,
                             hl_error *err)
{
    if (source->keys)
        return source->keys(source, first, out, err);
    *out = (hl_key_run){0};
    hl_status status = first == 0 ? source->start(source, &reader->projection, NULL, err) : HL_OK;
    if (status == HL_OK)
        status = source->next(source, &reader->rows, err);
    if (status != HL_OK || reader->rows.length == 0)
        return status;

    uint8_t *kinds = (uint8_t *)hl_buf_reserve(&reader->kinds, reader->rows.length);
    hl_delete_flags_apply(&reader->delete_flags, &reader->rows, kinds);
    hl_ordering_encode(&reader->ordering_fields, &reader->rows, &reader->ordering);
    status = hash_keys(reader, err);
    *out = (hl_key_run){reader->rows.length, reader->hashes.items, &reader->ordering, kinds};
    return status;
}

void hl_key_reader_free(hl_key_reader *reader)
{
    hl_field_free(&reader->projection);
    hl_vec_free(&reader->spelling.fields);
    hl_vec_free(&reader->ordering_fields);
    hl_column_free(&reader->rows);
    hl_vec_free(&reader->hashes);
    hl_column_free(&reader->ordering);
    hl_buf_free(&reader->kinds);
    hl_buf_free(&reader->key);
}
