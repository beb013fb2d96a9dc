/* Opening a table for writing, or planning a new one, and agreeing on its schema. */

#include <strings.h>

#include "format/avro.h"
#include "format/log.h"
#include "write/evolution.h"
#include "write/markers.h"
#include "write/overwrite.h"
#include "write/rollback.h"
#include "write/state.h"
#include "write/table_options.h"
#include "write/takeover.h"

/* Set once a table's stored keys, partitions and buckets are known to agree with its remembered options. */
#define CHECKED_PROPERTY "hoodlet.spelling.checked"

static void copy_names(const hl_names *from, hl_names *to)
{
    for (size_t i = 0; i < from->count; i++)
        hl_names_add(to, from->items[i]);
}

/* Without the properties, which can change under the threads that read the copy. */
static hl_table_config copy_config(const hl_table_config *config)
{
    hl_table_config copy = *config;
    copy.properties = (hl_properties){0};
    copy.key_fields = copy.partition_fields = copy.timestamp_partition_fields = copy.merge.ordering_fields =
        (hl_names){0};
    copy.name = hl_text_copy(config->name);
    copy.merge.delete_field = hl_text_copy(config->merge.delete_field);
    copy.merge.delete_marker = hl_text_copy(config->merge.delete_marker);
    copy.merge.unsupported = hl_text_copy(config->merge.unsupported);
    copy_names(&config->key_fields, &copy.key_fields);
    copy_names(&config->partition_fields, &copy.partition_fields);
    copy_names(&config->timestamp_partition_fields, &copy.timestamp_partition_fields);
    copy_names(&config->merge.ordering_fields, &copy.merge.ordering_fields);
    return copy;
}

static hl_status bind_files(hl_writer *writer, hl_error *err)
{
    if (!writer->journal.table || !writer->schema.avro_json)
        return HL_OK;
    hl_file_context_free(&writer->files);
    writer->index.files = &writer->files;
    return hl_file_context_init(&writer->files, writer->journal.table, &writer->journal.timeline,
                                &writer->schema.fields, &writer->settings, writer->runtime, err);
}

void hl_writer_refresh_files(hl_writer *writer)
{
    hl_vec_free(&writer->files.timeline);
    writer->files.timeline = hl_timeline_copy(&writer->journal.timeline);
}

/* In a delete entry, an int of 0 means "no value". */
static bool can_order_deletes(const hl_writer *writer)
{
    const hl_field *fields = &writer->keying.ordering_schema;
    return writer->dialect.has_ordered_deletes && writer->config.merge.orders_base &&
           writer->settings.operation != HL_OP_DELETE && hl_log_deletes_can_order(fields) &&
           (fields->child_count > 1 || fields->children[0].type != HL_TYPE_INT);
}

static hl_status bind_schema(hl_writer *writer, hl_error *err)
{
    const hl_field *fields = &writer->schema.fields;
    const hl_field *is_deleted = hl_field_child(fields, HL_IS_DELETED_FIELD);
    if (is_deleted && is_deleted->type != HL_TYPE_BOOLEAN)
        return hl_fail(err, HL_BAD_OPTION,
                       "field " HL_IS_DELETED_FIELD
                       " is %s, and Hudi deletes by it only if it is boolean; say so in --schema",
                       hl_type_name(is_deleted->type));
    hl_keying_free(&writer->keying);
    hl_status status = hl_keying_bind(&writer->config, writer->options, &writer->settings, writer->names_lone_key_field,
                                      fields, &writer->keying, err);
    if (status != HL_OK)
        return status;
    writer->index.orders_deletes = can_order_deletes(writer);
    return bind_files(writer, err);
}

static hl_status print_schema(const hl_writer *writer, hl_table_schema *schema, hl_error *err)
{
    hl_buf json = {0};
    hl_status status = hl_avro_schema_print(&schema->fields, writer->config.name, &json, err);
    schema->avro_json = hl_buf_take_text(&json);
    return status;
}

static hl_status load_schema(hl_writer *writer, hl_error *err)
{
    hl_table_schema *schema = &writer->schema;
    hl_status status = hl_table_schema_load(writer->journal.table, &writer->journal.timeline, NULL, schema, err);
    if (status != HL_OK || schema->fields.child_count == 0) {
        hl_table_schema_free(schema);
        return status;
    }
    status = schema->avro_json ? hl_avro_schema_check_writable(hl_view_of(schema->avro_json), err)
                               : print_schema(writer, schema, err);
    return status == HL_OK ? bind_schema(writer, err) : status;
}

static hl_status check_and_remember(hl_writer *writer, hl_error *err)
{
    hl_table *table = writer->journal.table;
    hl_properties changes = {0};
    hl_table_options_remember(writer->options, &table->config.properties, &changes);
    /* Java's releases differ on this one shape of key, and a later one may have rewritten the table. */
    bool is_ambiguous = writer->config.key_generator == HL_KEYS_COMPLEX && writer->config.key_fields.count == 1;
    bool is_checked = hl_properties_get(&table->config.properties, CHECKED_PROPERTY) &&
                      !hl_properties_get(&changes, "hoodlet.index") &&
                      !hl_properties_get(&changes, "hoodlet." HL_OPTION_BUCKET_FIELDS);
    hl_status status = HL_OK;
    if (writer->schema.avro_json && (is_ambiguous || !is_checked)) {
        status = hl_takeover_check(&writer->files, &writer->keying, err);
        writer->names_lone_key_field = writer->keying.key.names_fields;
    }
    if (status == HL_OK && changes.count)
        status = hl_table_update(table, &changes, err);
    hl_properties_free(&changes);
    return status;
}

/* Nothing is written until every check has passed. */
static hl_status open_existing(hl_writer *writer, bool writes_rows, hl_error *err)
{
    hl_table *table = writer->journal.table;
    writer->config = copy_config(&table->config);
    writer->dialect = hl_dialect_of(table->config.version);
    writer->names_lone_key_field =
        writer->dialect.names_lone_key_field && table->config.key_generator == HL_KEYS_COMPLEX;
    hl_status status = hl_table_check_writable(table, err);
    if (status == HL_OK)
        status = hl_table_options_recall(table, false, writer->options, err);
    if (status == HL_OK)
        status = hl_write_settings_read(writer->options, &writer->config, &writer->settings, err);
    if (status == HL_OK)
        status = hl_journal_lock(&writer->journal, writer->storage, err);
    if (status == HL_OK)
        status = hl_timeline_load(table, &writer->journal.timeline, err);
    if (status == HL_OK)
        status = load_schema(writer, err);
    if (status == HL_OK && writes_rows)
        status = check_and_remember(writer, err);
    if (status == HL_OK)
        status = hl_recover(&writer->journal, err);
    hl_writer_refresh_files(writer);
    return status;
}

static hl_status plan_new(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_table_options_to_config(writer->options, writer->storage->location, &writer->config, err);
    writer->dialect = hl_dialect_of(writer->config.version);
    writer->names_lone_key_field =
        writer->dialect.names_lone_key_field && writer->config.key_generator == HL_KEYS_COMPLEX;
    return status == HL_OK ? hl_write_settings_read(writer->options, &writer->config, &writer->settings, err) : status;
}

/* The old table stays as it is until all the input has been read. */
static hl_status plan_overwrite(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_journal_lock(&writer->journal, writer->storage, err);
    if (status == HL_OK)
        status = hl_table_options_recall(writer->journal.table, true, writer->options, err);
    hl_table_free(writer->journal.table);
    writer->journal.table = NULL;
    writer->erases_first = true;
    return status == HL_OK ? plan_new(writer, err) : status;
}

static hl_status open_table(hl_writer *writer, bool writes_rows, hl_error *err)
{
    bool overwrites = hl_options_is(writer->options, "mode", "overwrite");
    bool only_removes =
        hl_options_is(writer->options, "op", "delete") || hl_options_is(writer->options, "op", "delete_partition");
    if (overwrites && only_removes)
        return hl_fail(err, HL_BAD_OPTION,
                       "--mode overwrite would delete the whole table, so it does not go with --op %s",
                       hl_options_get(writer->options, "op"));
    hl_status status = hl_table_load(writer->storage, &writer->journal.table, err);
    if (status == HL_OK)
        return overwrites ? plan_overwrite(writer, err) : open_existing(writer, writes_rows, err);
    if (status != HL_NOT_FOUND || !writes_rows || only_removes)
        return status;
    status = overwrites ? hl_overwrite_check_empty(writer->storage, err) : HL_OK;
    return status == HL_OK ? plan_new(writer, err) : status;
}

static hl_status open_writer(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                             bool writes_rows, hl_writer **out, hl_error *err)
{
    hl_writer *writer = hl_new(hl_writer);
    *writer = (hl_writer){
        .storage = storage, .runtime = runtime, .options = hl_options_copy(options), .journal.clock = runtime->clock};
    writer->index = (hl_index){.settings = &writer->settings,
                               .config = &writer->config,
                               .keying = &writer->keying,
                               .layout = &writer->layout,
                               .sizing.settings = &writer->settings,
                               .stamp = HL_FIRST_STAMP};
    *out = NULL;
    hl_status status = hl_table_options_normalize(writer->options, err);
    if (status == HL_OK)
        status = open_table(writer, writes_rows, err);
    if (status != HL_OK) {
        hl_writer_free(writer);
        return status;
    }
    size_t directory_bytes = hl_runtime_share(runtime, HL_SHARE_DIRECTORY);
    writer->index.graves =
        (hl_graves){.period_ms = writer->settings.remember_deletes_ms, .memory_bytes = directory_bytes / 4};
    writer->layout =
        (hl_layout){.journal = &writer->journal,
                    .directory_bytes = writer->index.graves.period_ms ? directory_bytes / 4 * 3 : directory_bytes,
                    .ignores_files = writes_rows && hl_operation_replaces(writer->settings.operation)};
    if (writes_rows)
        hl_write_settings_announce(&writer->settings, &writer->config);
    *out = writer;
    return HL_OK;
}

hl_status hl_writer_open(hl_storage *storage, const hl_options *options, const hl_runtime *runtime, hl_writer **out,
                         hl_error *err)
{
    return open_writer(storage, options, runtime, true, out, err);
}

hl_status hl_writer_open_for_upkeep(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                    hl_writer **out, hl_error *err)
{
    return open_writer(storage, options, runtime, false, out, err);
}

/* Java's key generator needs settings that follow from the type of the time field. */
static hl_status complete_time_options(hl_writer *writer, const hl_field *fields, hl_error *err)
{
    const hl_names *times = &writer->config.timestamp_partition_fields;
    if (times->count == 0)
        return HL_OK;
    hl_field_path path;
    hl_status status = hl_field_path_find(fields, times->items[0], "partition", &path, err);
    if (status != HL_OK)
        return status;
    hl_time_partition_complete_options(path.field, writer->options);
    if (!writer->journal.table)
        return HL_OK;
    hl_properties changes = {0};
    hl_table_options_store_timebased(writer->options, &changes);
    status = hl_table_update(writer->journal.table, &changes, err);
    hl_properties_free(&changes);
    return status;
}

static hl_status check_names(const hl_field *schema, hl_error *err)
{
    for (size_t i = 0; i < schema->child_count; i++)
        for (size_t meta = 0; meta < HL_META_COUNT; meta++)
            if (strcasecmp(schema->children[i].name, hl_meta_names[meta]) == 0)
                return hl_fail(err, HL_BAD_OPTION,
                               "the input has the field %s, which Hudi fills itself; leave it out of --schema",
                               schema->children[i].name);
    return HL_OK;
}

hl_status hl_writer_set_schema(hl_writer *writer, const hl_field *schema, hl_error *err)
{
    HL_ASSERT(writer->index.touched.count == 0);
    bool is_first = !writer->schema.avro_json;
    hl_table_schema next = {.fields = hl_field_copy(is_first ? schema : &writer->schema.fields)};
    hl_status status = check_names(schema, err);
    if (status == HL_OK && is_first)
        status = complete_time_options(writer, schema, err);
    else if (status == HL_OK)
        status =
            hl_schema_absorb(&next.fields, schema, &writer->config, hl_options_boolean(writer->options, "evolve"), err);

    bool is_changed = status == HL_OK && (is_first || !hl_field_same_type(&next.fields, &writer->schema.fields));
    if (is_changed)
        status = print_schema(writer, &next, err);
    if (status != HL_OK || !is_changed) {
        hl_table_schema_free(&next);
        return status;
    }
    /* Whether buckets can be written blindly depends on there being a column that flags deletes. */
    if (hl_field_child(&next.fields, HL_IS_DELETED_FIELD) &&
        !hl_field_child(&writer->schema.fields, HL_IS_DELETED_FIELD))
        hl_index_forget(&writer->index);
    hl_table_schema_free(&writer->schema);
    writer->schema = next;
    return bind_schema(writer, err);
}

hl_status hl_writer_make_table(hl_writer *writer, hl_error *err)
{
    if (writer->journal.table)
        return HL_OK;
    hl_table_config config = writer->config;
    config.properties = (hl_properties){0};
    hl_table_options_remember(writer->options, &writer->config.properties, &config.properties);
    if (config.timestamp_partition_fields.count)
        hl_table_options_store_timebased(writer->options, &config.properties);
    hl_properties_set(&config.properties, "hoodlet.index", hl_options_text(writer->options, "index"));
    hl_properties_set(&config.properties, CHECKED_PROPERTY, "true");

    hl_status status = hl_journal_lock(&writer->journal, writer->storage, err);
    if (status == HL_OK && writer->erases_first)
        status = hl_overwrite_erase(writer->storage, err);
    if (status == HL_OK)
        status = hl_table_create(writer->storage, &config, &writer->journal.table, err);
    if (status == HL_EXISTS)
        status = hl_fail(err, HL_CONFLICT,
                         "another writer made the table %s while this one was reading its input; run again",
                         writer->storage->location);
    hl_properties_free(&config.properties);
    if (status == HL_OK)
        status = hl_markers_sweep(writer->journal.table, &writer->journal.timeline, err);
    return status == HL_OK ? bind_files(writer, err) : status;
}
