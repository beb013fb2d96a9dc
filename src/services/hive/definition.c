#include "services/hive/definition.h"

#include <stdio.h>
#include <strings.h>

#include "services/hive/location.h"
#include "services/hive/types.h"
#include "write/catalog_options.h"

#define SYNC HL_OPTION_HIVE_SYNC
#define BASE_PATH "hoodie.datasource.meta.sync.base.path"
#define PARQUET "org.apache.hadoop.hive.ql.io.parquet."

static const char *first_of(const char *given, const char *otherwise)
{
    return given && *given ? given : otherwise;
}

/* Names that nobody chose for Hive, such as a folder's, are made to fit. The caller owns the result. */
static char *catalog_name(const char *name, const char *suffix)
{
    char *joined = hl_format("%s%s", name, suffix);
    for (char *at = joined; *(at += strspn(at, HL_CATALOG_NAME_CHARACTERS));)
        *at = '_';
    char *lower = hl_hive_lower_case(joined);
    free(joined);
    return lower;
}

/* Jobs often name partition keys in Hive's lower case. */
static const hl_field *find_column(const hl_field *schema, const char *name)
{
    for (size_t i = 0; i < schema->child_count; i++)
        if (strcasecmp(schema->children[i].name, name) == 0)
            return &schema->children[i];
    return NULL;
}

/* The columns in the catalog's order, with the partition keys last. A key need not be a column of the table. */
static hl_field order_columns(const hl_field *schema, const hl_hive_keys *keys, const hl_options *options)
{
    hl_field all = hl_schema_with_meta(schema);
    hl_field partition = hl_schema_make();
    for (size_t i = 0; i < keys->names.count; i++) {
        const hl_field *column = find_column(schema, keys->names.items[i]);
        hl_field_add(&partition, column ? hl_field_copy(column) : hl_field_make(keys->names.items[i], HL_TYPE_STRING));
    }
    hl_field ordered = hl_schema_make();
    for (size_t i = hl_options_boolean(options, SYNC "omit_metadata_fields") ? HL_META_COUNT : 0; i < all.child_count;
         i++)
        if (!hl_field_child(&partition, all.children[i].name))
            hl_field_add(&ordered, hl_field_copy(&all.children[i]));
    for (size_t i = 0; i < partition.child_count; i++)
        hl_field_add(&ordered, hl_field_copy(&partition.children[i]));
    hl_field_free(&partition);
    hl_field_free(&all);
    return ordered;
}

static hl_status describe_columns(const hl_table *table, const hl_field *columns, size_t key_count,
                                  const hl_options *options, hl_thrift *out, hl_error *err)
{
    hl_thrift data = hl_thrift_list(HL_THRIFT_STRUCT);
    hl_thrift keys = hl_thrift_list(HL_THRIFT_STRUCT);
    hl_names names = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; i < columns->child_count; i++) {
        const hl_field *field = &columns->children[i];
        bool is_key = i >= columns->child_count - key_count;
        /* Java declares the column's own type even for a formatted time, which Hive then cannot parse. */
        bool is_formatted = is_key && hl_names_contain(&table->config.timestamp_partition_fields, field->name);
        char *name = hl_hive_lower_case(field->name);
        char *type = hl_hive_type_of(field, hl_options_boolean(options, SYNC "support_timestamp"));
        if (hl_names_contain(&names, name))
            status =
                hl_fail(err, HL_UNSUPPORTED, "Hive ignores case, so it cannot tell the columns named %s apart", name);
        hl_thrift column = hl_thrift_struct();
        hl_thrift_set_text(&column, HL_HMS_COLUMN_NAME, name);
        hl_thrift_set_text(&column, HL_HMS_COLUMN_TYPE, is_formatted ? "string" : type);
        hl_thrift_set_text(&column, HL_HMS_COLUMN_COMMENT, "");
        hl_thrift *list = is_key ? &keys : &data;
        hl_vec_push(&list->items, column);
        hl_vec_push(&names, name);
        free(type);
    }
    hl_names_free(&names);
    hl_thrift_set(hl_thrift_edit(out, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT), HL_HMS_STORAGE_COLUMNS, data);
    hl_thrift_set(out, HL_HMS_TABLE_PARTITION_KEYS, keys);
    return status;
}

static void set_count(hl_thrift *parameters, const char *key, size_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    hl_thrift_map_set(parameters, key, text);
}

static void set_numbered(hl_thrift *parameters, const char *name, size_t number, hl_view value)
{
    char *key = hl_format(HL_HIVE_SPARK_SCHEMA ".%s.%zu", name, number);
    char *text = hl_text_of_view(value);
    hl_thrift_map_set(parameters, key, text);
    free(text);
    free(key);
}

/* Spark takes a table's columns from here, since Hive's have lost their case and their timestamps. */
static void describe_to_spark(const hl_field *columns, size_t key_count, const hl_options *options,
                              hl_thrift *parameters)
{
    hl_thrift_map_set(parameters, "spark.sql.sources.provider", "hudi");
    hl_thrift_map_set(parameters, "spark.sql.create.version",
                      first_of(hl_options_get(options, "hoodie.meta_sync.spark.version"), NULL));
    char *json = hl_hive_spark_schema(columns);
    size_t size = strlen(json);
    size_t piece = (size_t)hl_options_number(options, SYNC "schema_string_length_thresh");
    size_t count = 0;
    for (size_t at = 0; at < size; at += piece)
        set_numbered(parameters, "part", count++, hl_view_at(json + at, HL_MIN(piece, size - at)));
    free(json);
    set_count(parameters, HL_HIVE_SPARK_SCHEMA ".numParts", count);
    if (key_count)
        set_count(parameters, HL_HIVE_SPARK_SCHEMA ".numPartCols", key_count);
    for (size_t i = 0; i < key_count; i++)
        set_numbered(parameters, "partCol", i,
                     hl_view_of(columns->children[columns->child_count - key_count + i].name));
}

static hl_status add_users_lines(const hl_options *options, const char *name, hl_thrift *parameters, hl_error *err)
{
    hl_properties lines = {0};
    hl_status status = hl_catalog_option_lines(options, name, &lines, err);
    for (size_t i = 0; i < lines.count; i++)
        hl_thrift_map_set(parameters, lines.items[i].key, lines.items[i].value);
    hl_properties_free(&lines);
    return status;
}

static hl_thrift *serde_parameters(hl_thrift *storage)
{
    return hl_thrift_edit(hl_thrift_edit(storage, HL_HMS_STORAGE_SERDE, HL_THRIFT_STRUCT), HL_HMS_SERDE_PARAMETERS,
                          HL_THRIFT_MAP);
}

static hl_status describe_storage(const hl_table *table, const hl_options *options, hl_thrift *storage, hl_error *err)
{
    char *own = hl_hive_location_of(table->storage->location);
    const char *location = first_of(hl_options_get(options, BASE_PATH), own);
    location = *location == '/' && hl_hive_location_is_same(own, location) ? own : location;
    /* A copy of a table remembers this option too, and must not pass for the original. */
    hl_status status = hl_hive_location_is_same(own, location)
                           ? add_users_lines(options, SYNC "serde_properties", serde_parameters(storage), err)
                           : hl_fail(err, HL_BAD_OPTION, BASE_PATH " is %s, which is not where the table is", location);
    hl_thrift_set_text(storage, HL_HMS_STORAGE_LOCATION, location);
    hl_thrift_set_text(storage, HL_HMS_STORAGE_OUTPUT_FORMAT, PARQUET "MapredParquetOutputFormat");
    hl_thrift_set_text(hl_thrift_edit(storage, HL_HMS_STORAGE_SERDE, HL_THRIFT_STRUCT), HL_HMS_SERDE_CLASS,
                       PARQUET "serde.ParquetHiveSerDe");
    hl_thrift_map_set(serde_parameters(storage), "serialization.format", "1");
    hl_thrift_map_set(serde_parameters(storage), "path", location);
    free(own);
    return status;
}

/* All that the views of a table have in common. */
static hl_status describe(const hl_table *table, const hl_field *schema, const hl_hive_keys *keys,
                          const hl_options *options, hl_thrift *out, hl_error *err)
{
    hl_field columns = order_columns(schema, keys, options);
    hl_thrift_set_text(out, HL_HMS_TABLE_TYPE, "EXTERNAL_TABLE");
    hl_thrift *parameters = hl_thrift_edit(out, HL_HMS_TABLE_PARAMETERS, HL_THRIFT_MAP);
    hl_status status = add_users_lines(options, SYNC "table_properties", parameters, err);
    /* Without it the table is a managed one whatever its type says, and dropping it would delete the data. */
    hl_thrift_map_set(parameters, "EXTERNAL", "TRUE");
    if (hl_options_boolean(options, SYNC "sync_as_datasource"))
        describe_to_spark(&columns, keys->names.count, options, parameters);
    if (status == HL_OK)
        status = describe_columns(table, &columns, keys->names.count, options, out, err);
    if (status == HL_OK)
        status = describe_storage(table, options, hl_thrift_edit(out, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT), err);
    hl_field_free(&columns);
    return status;
}

typedef enum view_kind {
    COPY_ON_WRITE,
    READ_OPTIMIZED,
    REAL_TIME,
} view_kind;

static void add_view(const hl_thrift *common, const char *name, const char *suffix, view_kind kind,
                     hl_hive_definition *out)
{
    hl_thrift *view = &out->tables[out->table_count++];
    *view = hl_thrift_copy(common);
    char *whole_name = catalog_name(name, suffix);
    hl_thrift_set_text(view, HL_HMS_TABLE_NAME, whole_name);
    hl_thrift_set_text(view, HL_HMS_TABLE_DATABASE, out->database);
    free(whole_name);
    hl_thrift *storage = hl_thrift_edit(view, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT);
    hl_thrift_set_text(storage, HL_HMS_STORAGE_INPUT_FORMAT,
                       kind == REAL_TIME ? "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
                                         : "org.apache.hudi.hadoop.HoodieParquetInputFormat");
    hl_thrift_map_set(serde_parameters(storage), "hoodie.query.as.ro.table", kind == READ_OPTIMIZED ? "true" : "false");
}

static void add_views(const hl_table_config *config, const hl_thrift *common, const hl_options *options,
                      hl_hive_definition *out)
{
    const char *name = first_of(hl_options_get(options, "hive-table"), config->name);
    bool skips_suffix = hl_options_boolean(options, SYNC "skip_ro_suffix");
    if (!config->is_merge_on_read) {
        add_view(common, name, "", COPY_ON_WRITE, out);
    } else if (!hl_options_is(options, SYNC "table.strategy", "ALL")) {
        add_view(common, name, "", hl_options_is(options, SYNC "table.strategy", "RO") ? READ_OPTIMIZED : REAL_TIME,
                 out);
    } else {
        add_view(common, name, skips_suffix ? "" : "_ro", READ_OPTIMIZED, out);
        add_view(common, name, "_rt", REAL_TIME, out);
        if (!skips_suffix && hl_options_boolean(options, "hoodie.meta.sync.sync_snapshot_with_table_name"))
            add_view(common, name, "", REAL_TIME, out);
    }
}

hl_status hl_hive_define(const hl_table *table, const hl_field *schema, const hl_options *options,
                         hl_hive_definition *out, hl_error *err)
{
    const char *database = first_of(hl_properties_get(&table->config.properties, "hoodie.database.name"), "default");
    *out =
        (hl_hive_definition){.database = catalog_name(first_of(hl_options_get(options, "hive-database"), database), ""),
                             .keys = hl_hive_keys_choose(&table->config, options)};
    hl_thrift common = hl_thrift_struct();
    hl_status status = describe(table, schema, &out->keys, options, &common, err);
    if (status == HL_OK)
        add_views(&table->config, &common, options, out);
    hl_thrift_free(&common);
    return status;
}

void hl_hive_definition_free(hl_hive_definition *definition)
{
    free(definition->database);
    hl_names_free(&definition->keys.names);
    for (size_t i = 0; i < definition->table_count; i++)
        hl_thrift_free(&definition->tables[i]);
    *definition = (hl_hive_definition){0};
}
