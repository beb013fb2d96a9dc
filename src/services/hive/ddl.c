#include "services/hive/ddl.h"

#include <ctype.h>

#include "services/hive/definition.h"
#include "services/hive/folders.h"

enum {
    PARTITIONS_PER_STATEMENT = 100
};

/* Hive's shells split at semicolons and expand ${name} even within quotes, so those are escaped too. */
static void print_string(const char *text, hl_buf *out)
{
    hl_buf_append_byte(out, '\'');
    for (; *text; text++) {
        bool is_octal = iscntrl((unsigned char)*text) || *text == ';' || *text == '$';
        hl_buf_printf(out, is_octal ? "\\%03o" : *text == '\'' || *text == '\\' ? "\\%c" : "%c", *text);
    }
    hl_buf_append_byte(out, '\'');
}

static void print_name(hl_view name, hl_buf *out)
{
    hl_buf_append_byte(out, '`');
    for (size_t i = 0; i < name.size; i++)
        hl_buf_printf(out, name.data[i] == '`' ? "`%c" : "%c", name.data[i]);
    hl_buf_append_byte(out, '`');
}

/* A word before a colon names a struct's field, and may be a keyword. */
static void print_type(const char *type, hl_buf *out)
{
    while (*type) {
        size_t size = HL_MAX(strcspn(type, "<>,:"), 1);
        if (type[size] == ':')
            print_name(hl_view_at(type, size), out);
        else
            hl_buf_append(out, type, size);
        type += size;
    }
}

/* No quoting protects a name from the shells, or a struct's field from Hive's parser of types. */
static hl_status check_names(const hl_field *parent, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < parent->child_count; i++) {
        const char *name = parent->children[i].name;
        status = strpbrk(name, ";$<>,:\r\n")
                     ? hl_fail(err, HL_UNSUPPORTED, "Hive's SQL cannot name the column %s", name)
                     : check_names(&parent->children[i], err);
    }
    return status;
}

static void print_columns(const char *before, const hl_thrift *columns, hl_buf *out)
{
    for (size_t i = 0; i < columns->items.count; i++) {
        hl_buf_printf(out, i ? ",\n  " : "%s (\n  ", before);
        print_name(hl_view_of(hl_thrift_text(&columns->items.items[i], HL_HMS_COLUMN_NAME)), out);
        hl_buf_append_byte(out, ' ');
        print_type(hl_thrift_text(&columns->items.items[i], HL_HMS_COLUMN_TYPE), out);
    }
    hl_buf_append(out, ")", columns->items.count > 0);
}

static void print_parameters(const char *before, const hl_thrift *map, hl_buf *out)
{
    for (size_t i = 0; i < map->items.count; i += 2) {
        hl_buf_printf(out, i ? ",\n  " : "%s (\n  ", before);
        print_string(map->items.items[i].text, out);
        hl_buf_append_byte(out, '=');
        print_string(map->items.items[i + 1].text, out);
    }
    hl_buf_append_byte(out, ')');
}

static void print_clause(const char *before, const char *text, hl_buf *out)
{
    hl_buf_append_text(out, before);
    print_string(text, out);
}

static void begin_statement(const char *verb, const hl_thrift *table, hl_buf *out)
{
    hl_buf_printf(out, "\n%s `%s`.`%s`", verb, hl_thrift_text(table, HL_HMS_TABLE_DATABASE),
                  hl_thrift_text(table, HL_HMS_TABLE_NAME));
}

static void print_table(const hl_thrift *table, hl_buf *out)
{
    const hl_thrift *storage = hl_hive_storage_of(table);
    const hl_thrift *serde = hl_thrift_get(storage, HL_HMS_STORAGE_SERDE, HL_THRIFT_STRUCT);
    begin_statement("CREATE EXTERNAL TABLE IF NOT EXISTS", table, out);
    print_columns("", hl_thrift_get(storage, HL_HMS_STORAGE_COLUMNS, HL_THRIFT_LIST), out);
    print_columns("\nPARTITIONED BY", hl_thrift_get(table, HL_HMS_TABLE_PARTITION_KEYS, HL_THRIFT_LIST), out);
    print_clause("\nROW FORMAT SERDE ", hl_thrift_text(serde, HL_HMS_SERDE_CLASS), out);
    print_parameters("\nWITH SERDEPROPERTIES", hl_thrift_get(serde, HL_HMS_SERDE_PARAMETERS, HL_THRIFT_MAP), out);
    print_clause("\nSTORED AS INPUTFORMAT ", hl_thrift_text(storage, HL_HMS_STORAGE_INPUT_FORMAT), out);
    print_clause("\nOUTPUTFORMAT ", hl_thrift_text(storage, HL_HMS_STORAGE_OUTPUT_FORMAT), out);
    print_clause("\nLOCATION ", hl_hive_root_of(table), out);
    print_parameters("\nTBLPROPERTIES", hl_thrift_get(table, HL_HMS_TABLE_PARAMETERS, HL_THRIFT_MAP), out);
    hl_buf_append_text(out, ";\n");
}

static hl_status print_partition(const hl_thrift *table, const hl_hive_keys *keys, const char *folder, hl_buf *out,
                                 hl_error *err)
{
    const hl_thrift *columns = hl_thrift_get(table, HL_HMS_TABLE_PARTITION_KEYS, HL_THRIFT_LIST);
    hl_names values = {0};
    hl_status status = hl_hive_values_of_folder(keys, folder, &values, err);
    for (size_t i = 0; status == HL_OK && i < values.count; i++) {
        hl_buf_append_text(out, i ? ", " : "\n  PARTITION (");
        print_name(hl_view_of(hl_thrift_text(&columns->items.items[i], HL_HMS_COLUMN_NAME)), out);
        print_clause("=", values.items[i], out);
    }
    char *location = hl_path_join(hl_hive_root_of(table), folder);
    print_clause(") LOCATION ", location, out);
    free(location);
    hl_names_free(&values);
    return status;
}

static hl_status print_all(const hl_hive_definition *definition, const hl_names *folders, hl_buf *out, hl_error *err)
{
    hl_buf_printf(out, "CREATE DATABASE IF NOT EXISTS `%s`;\n", definition->database);
    hl_status status = HL_OK;
    for (const hl_thrift *table = definition->tables; table != definition->tables + definition->table_count; table++) {
        print_table(table, out);
        for (size_t i = 0; status == HL_OK && i < folders->count; i++) {
            if (i % PARTITIONS_PER_STATEMENT == 0) {
                begin_statement("ALTER TABLE", table, out);
                hl_buf_append_text(out, " ADD IF NOT EXISTS");
            }
            status = print_partition(table, &definition->keys, folders->items[i], out, err);
            if ((i + 1) % PARTITIONS_PER_STATEMENT == 0 || i + 1 == folders->count)
                hl_buf_append_text(out, ";\n");
        }
    }
    return status;
}

hl_status hl_hive_print_ddl(hl_table *table, const hl_options *options, hl_buf *out, hl_error *err)
{
    static const atomic_bool never;
    hl_timeline timeline = {0};
    hl_table_schema schema = {0};
    hl_hive_definition definition = {0};
    hl_hive_folders folders = {0};
    hl_status status = hl_timeline_load(table, &timeline, err);
    if (status == HL_OK)
        status = hl_table_schema_load(table, &timeline, NULL, &schema, err);
    if (status == HL_OK)
        status = check_names(&schema.fields, err);
    if (status == HL_OK && schema.fields.child_count)
        status = hl_hive_define(table, &schema.fields, options, &definition, err);
    if (status == HL_OK && definition.keys.names.count)
        status = hl_hive_folders_since(table, &timeline, &(hl_hive_mark){0}, &never, &folders, err);
    if (status == HL_OK && definition.table_count)
        status = print_all(&definition, &folders.live, out, err);
    hl_hive_folders_free(&folders);
    hl_hive_definition_free(&definition);
    hl_table_schema_free(&schema);
    hl_vec_free(&timeline);
    return status;
}
