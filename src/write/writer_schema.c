/* Agreeing on the table's schema, and binding to it all that depends on it. */

#include <strings.h>

#include "base/log.h"
#include "format/avro.h"
#include "format/log.h"
#include "write/evolution.h"
#include "write/sorted_files.h"
#include "write/state.h"
#include "write/table_options.h"

hl_status hl_writer_bind_files(hl_writer *writer, hl_error *err)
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
           writer->settings.operation != HL_OP_DELETE && writer->settings.operation != HL_OP_UPDATE &&
           hl_log_deletes_can_order(fields) && (fields->child_count > 1 || fields->children[0].type != HL_TYPE_INT);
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
    if (status == HL_OK)
        status = hl_sort_options_check(writer->options, fields, err);
    if (status != HL_OK)
        return status;
    writer->index.orders_deletes = can_order_deletes(writer);
    return hl_writer_bind_files(writer, err);
}

static size_t count_fields(const hl_field *field)
{
    size_t count = field->type == HL_TYPE_STRUCT ? field->child_count : 0;
    for (size_t i = 0; i < field->child_count; i++)
        count += count_fields(&field->children[i]);
    return count;
}

static hl_status print_schema(const hl_writer *writer, hl_table_schema *schema, hl_error *err)
{
    hl_buf json = {0};
    hl_status status = hl_avro_schema_print(&schema->fields, writer->config.name, &json, err);
    schema->avro_json = hl_buf_take_text(&json);
    if (status == HL_OK && count_fields(&schema->fields) + HL_META_COUNT > HL_MAX_FIELDS)
        return hl_fail(err, HL_BAD_INPUT, "with Hudi's own five, the table would have more than %d fields",
                       HL_MAX_FIELDS);
    return status;
}

hl_status hl_writer_load_schema(hl_writer *writer, hl_error *err)
{
    hl_table_schema *schema = &writer->schema;
    hl_status status = hl_table_schema_load(writer->journal.table, &writer->journal.timeline, NULL, schema, err);
    writer->turn.stored_schema = hl_text_copy(schema->avro_json);
    if (status != HL_OK || schema->fields.child_count == 0) {
        hl_table_schema_free(schema);
        return status;
    }
    status = schema->avro_json ? hl_avro_schema_check_writable(hl_view_of(schema->avro_json), err)
                               : print_schema(writer, schema, err);
    return status == HL_OK ? bind_schema(writer, err) : status;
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
    if (!writer->journal.table || hl_options_boolean(writer->options, "dry-run"))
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

static hl_status plan_rewrite(hl_writer *writer, hl_error *err)
{
    if (!writer->journal.table || writer->settings.operation == HL_OP_INSERT_OVERWRITE_TABLE)
        return HL_OK;
    if (hl_operation_replaces(writer->settings.operation))
        return hl_fail(err, HL_BAD_OPTION,
                       "widening a type rewrites every file of a version %d table, which an overwrite of some "
                       "partitions cannot do; widen it with an upsert or an insert first",
                       writer->config.version);
    hl_log(HL_LOG_WARNING,
           "a type is widened, so the next commit rewrites every file: the Hudi of table version %d could not read the "
           "old ones",
           writer->config.version);
    writer->rewrites_all = true;
    return HL_OK;
}

/* Or a delete event would be stored as a row of nulls. */
static hl_status check_deletes_are_flagged(const hl_writer *writer, hl_error *err)
{
    if (!writer->settings.deletes_everywhere || writer->keying.delete_flags.count)
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION,
                   "--format debezium needs the column " HL_IS_DELETED_FIELD " boolean; --schema and --evolve add it");
}

hl_status hl_writer_set_schema(hl_writer *writer, const hl_field *schema, hl_error *err)
{
    HL_ASSERT(writer->index.touched.count == 0 && !writer->sealed.metadata);
    bool is_first = !writer->schema.avro_json;
    hl_table_schema next = {.fields = hl_field_copy(is_first ? schema : &writer->schema.fields)};
    bool outdates_files = false;
    hl_status status = check_names(schema, err);
    if (status == HL_OK && is_first)
        status = complete_time_options(writer, schema, err);
    else if (status == HL_OK)
        status = hl_schema_absorb(&next.fields, schema, &writer->config, hl_options_boolean(writer->options, "evolve"),
                                  &outdates_files, err);
    if (status == HL_OK && outdates_files)
        status = plan_rewrite(writer, err);

    bool is_changed = status == HL_OK && (is_first || !hl_field_same_type(&next.fields, &writer->schema.fields));
    if (is_changed)
        status = print_schema(writer, &next, err);
    if (status != HL_OK || !is_changed) {
        hl_table_schema_free(&next);
        return status == HL_OK ? check_deletes_are_flagged(writer, err) : status;
    }
    /* Whether buckets can be written blindly depends on there being a column that flags deletes. */
    if (hl_field_child(&next.fields, HL_IS_DELETED_FIELD) &&
        !hl_field_child(&writer->schema.fields, HL_IS_DELETED_FIELD))
        hl_index_forget(&writer->index);
    hl_table_schema_free(&writer->schema);
    writer->schema = next;
    status = bind_schema(writer, err);
    return status == HL_OK ? check_deletes_are_flagged(writer, err) : status;
}
