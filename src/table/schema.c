#include "table/schema.h"

#include "format/avro.h"
#include "format/log.h"
#include "format/parquet.h"
#include "table/commit.h"
#include "table/config_file.h"

#define CREATE_SCHEMA_KEY "hoodie.table.create.schema"

const char *const hl_meta_names[HL_META_COUNT] = {
    "_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name",
};

hl_field hl_schema_with_meta(const hl_field *schema)
{
    hl_field all = hl_schema_make();
    for (size_t i = 0; i < HL_META_COUNT; i++)
        hl_field_add(&all, hl_field_make(hl_meta_names[i], HL_TYPE_STRING));
    for (size_t i = 0; i < schema->child_count; i++)
        hl_field_add(&all, hl_field_copy(&schema->children[i]));
    return all;
}

static void add_without_meta(const hl_field *stored, hl_field *out)
{
    for (size_t i = 0; i < stored->child_count; i++) {
        bool is_meta = false;
        for (size_t meta = 0; meta < HL_META_COUNT; meta++)
            is_meta |= strcmp(stored->children[i].name, hl_meta_names[meta]) == 0;
        if (!is_meta)
            hl_field_add(out, hl_field_copy(&stored->children[i]));
    }
}

/* Commits that wrote no rows may carry an empty text, Avro's "null", or a record without fields. */
static bool is_placeholder(const char *json)
{
    if (!json || !*json)
        return true;
    json_t *schema = json_loads(json, JSON_DECODE_ANY, NULL);
    bool has_no_fields = schema && json_array_size(json_object_get(schema, "fields")) == 0;
    json_decref(schema);
    return has_no_fields;
}

static hl_status add_avro_fields(const char *json, hl_field *out, hl_error *err)
{
    if (is_placeholder(json))
        return HL_OK;
    hl_field stored = {0};
    hl_status status = hl_avro_schema_parse(hl_view_of(json), &stored, err);
    if (status == HL_OK)
        add_without_meta(&stored, out);
    hl_field_free(&stored);
    return status;
}

static hl_status take_avro(const char *json, hl_table_schema *out, hl_error *err)
{
    hl_status status = add_avro_fields(json, &out->fields, err);
    if (out->fields.child_count > 0)
        out->avro_json = hl_text_copy(json);
    return status;
}

static hl_status add_fields_of_file(hl_table *table, const hl_written_file *written, hl_field *out, hl_error *err)
{
    char *path = hl_path_join(written->partition, written->name);
    hl_input *file = NULL;
    hl_parquet_reader *reader = NULL;
    hl_log_blocks blocks = {0};
    hl_status status = table->storage->ops->open(table->storage, path, &file, err);
    if (status == HL_OK)
        status =
            *written->name == '.' ? hl_log_list_blocks(file, &blocks, err) : hl_parquet_reader_open(file, &reader, err);
    if (reader)
        add_without_meta(hl_parquet_reader_schema(reader), out);
    for (size_t i = blocks.count; status == HL_OK && out->child_count == 0 && i-- > 0;)
        if (blocks.items[i].type != HL_BLOCK_CORRUPT)
            status = add_avro_fields(blocks.items[i].headers[HL_HEADER_SCHEMA], out, err);
    hl_log_blocks_free(&blocks);
    hl_parquet_reader_free(reader);
    hl_input_close(file);
    free(path);
    return status;
}

/* Where to look in a commit. */
typedef enum source {
    FROM_WRITES, /* A service carries the schema that it was planned under, which a write may since have changed. */
    FROM_ANY_COMMIT,
    FROM_DATA_FILES,
} source;

static hl_status look_in(hl_table *table, const hl_instant *instant, source from, hl_table_schema *out, hl_error *err)
{
    json_t *commit = NULL;
    hl_written_files files = {0};
    hl_status status = hl_instant_read(table, instant, HL_STATE_COMPLETED, &commit, err);
    if (status == HL_OK && from == FROM_DATA_FILES) {
        hl_commit_list_files(commit, &files);
    } else if (status == HL_OK && (from == FROM_ANY_COMMIT || !hl_commit_is_service(commit))) {
        status = take_avro(hl_commit_extra(commit, "schema"), out, err);
        if (status != HL_OK)
            hl_error_add_context(err, "the schema in commit %s of %s", instant->time.text, table->storage->location);
    }
    for (size_t i = 0; status == HL_OK && out->fields.child_count == 0 && i < files.count; i++)
        status = add_fields_of_file(table, &files.items[i], &out->fields, err);
    hl_written_files_free(&files);
    json_decref(commit);
    return status;
}

/* Does nothing once there is a schema. */
static hl_status search(hl_table *table, const hl_timeline *timeline, const hl_time *as_of, source from,
                        hl_table_schema *out, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = timeline->count; status == HL_OK && out->fields.child_count == 0 && i-- > 0;) {
        const hl_instant *instant = &timeline->items[i];
        if (hl_instant_is_completed_write(instant) && (!as_of || hl_time_compare(&instant->time, as_of) <= 0))
            status = look_in(table, instant, from, out, err);
    }
    return status;
}

/* Only the schema that the table was created with still knows their types. */
static hl_status add_dropped_partition_columns(const hl_table_config *config, hl_field *fields, hl_error *err)
{
    hl_field created = hl_schema_make();
    hl_status status = add_avro_fields(hl_config_text(config, CREATE_SCHEMA_KEY), &created, err);
    for (size_t i = 0; i < config->partition_fields.count; i++) {
        const char *name = config->partition_fields.items[i];
        const hl_field *known = hl_field_child(&created, name);
        if (!hl_field_child(fields, name))
            hl_field_add(fields, known ? hl_field_copy(known) : hl_field_make(name, HL_TYPE_STRING));
    }
    hl_field_free(&created);
    return status;
}

hl_status hl_table_schema_load(hl_table *table, const hl_timeline *timeline, const hl_time *as_of, hl_table_schema *out,
                               hl_error *err)
{
    out->fields = hl_schema_make();
    hl_status status = as_of ? search(table, timeline, as_of, FROM_ANY_COMMIT, out, err) : HL_OK;
    if (status == HL_OK)
        status = search(table, timeline, NULL, FROM_WRITES, out, err);
    if (status == HL_OK)
        status = search(table, timeline, NULL, FROM_ANY_COMMIT, out, err);
    if (status == HL_OK && out->fields.child_count == 0) {
        status = take_avro(hl_config_text(&table->config, CREATE_SCHEMA_KEY), out, err);
        if (status != HL_OK)
            hl_error_add_context(err, CREATE_SCHEMA_KEY " of %s", table->storage->location);
    }
    if (status == HL_OK)
        status = search(table, timeline, NULL, FROM_DATA_FILES, out, err);
    if (status == HL_OK && table->config.drops_partition_columns && out->fields.child_count > 0)
        status = add_dropped_partition_columns(&table->config, &out->fields, err);
    return status;
}

void hl_table_schema_free(hl_table_schema *schema)
{
    hl_field_free(&schema->fields);
    free(schema->avro_json);
    schema->avro_json = NULL;
}
