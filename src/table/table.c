#include "table/table.h"

#include <zlib.h>

#include "table/config_file.h"
#include "table/nearby.h"

#define CHECKSUM_KEY "hoodie.table.checksum"

/* It covers only the names, and is how Java tells a file that is half written. The caller owns the result. */
static char *checksum_of(const hl_properties *properties)
{
    const char *database = hl_properties_get(properties, "hoodie.database.name");
    char *name = hl_format("%s.%s", database ? database : "", hl_properties_get(properties, "hoodie.table.name"));
    char *checksum = hl_format("%lu", crc32_z(0, (const Bytef *)name, strlen(name)));
    free(name);
    return checksum;
}

static hl_status check_whole(const hl_properties *properties, hl_error *err)
{
    const char *name = hl_properties_get(properties, "hoodie.table.name");
    if (!name || !*name)
        return hl_fail(err, HL_CORRUPT, "it has no hoodie.table.name");
    const char *stored = hl_properties_get(properties, CHECKSUM_KEY);
    char *checksum = checksum_of(properties);
    bool is_right = !stored || strcmp(stored, checksum) == 0;
    free(checksum);
    return is_right ? HL_OK : hl_fail(err, HL_CORRUPT, CHECKSUM_KEY " does not match the table's name");
}

static hl_status read_file(hl_storage *storage, const char *path, hl_properties *out, hl_error *err)
{
    hl_buf text = {0};
    hl_status status = hl_storage_read(storage, path, &text, err);
    if (status == HL_OK &&
        (hl_properties_parse(hl_buf_view(&text), out, err) != HL_OK || check_whole(out, err) != HL_OK)) {
        hl_error_add_context(err, "%s/%s is damaged", storage->location, path);
        status = err->status = HL_CORRUPT;
        hl_properties_free(out);
    }
    hl_buf_free(&text);
    return status;
}

/* Java replaces the file in steps, during which the backup holds the truth; if that is gone, the file is back. */
static hl_status read_properties(hl_storage *storage, hl_properties *out, hl_error *err)
{
    hl_status status = read_file(storage, HL_PROPERTIES_PATH, out, err);
    if (status != HL_NOT_FOUND && status != HL_CORRUPT)
        return status;
    status = read_file(storage, HL_PROPERTIES_PATH ".backup", out, err);
    return status == HL_NOT_FOUND || status == HL_CORRUPT ? read_file(storage, HL_PROPERTIES_PATH, out, err) : status;
}

static hl_status load_config(hl_storage *storage, hl_table_config *out, hl_error *err)
{
    hl_status status = read_properties(storage, &out->properties, err);
    if (status != HL_OK)
        return status;
    status = hl_config_interpret(out, err);
    if (status != HL_OK)
        hl_error_add_context(err, "%s", storage->location);
    return status;
}

static hl_status fail_as_no_table(hl_storage *storage, hl_error *err)
{
    char *nearby = hl_table_find_nearby(storage);
    hl_error_set(err, HL_NOT_FOUND, "%s is not a Hudi table: it has no " HL_PROPERTIES_PATH "%s%s", storage->location,
                 nearby ? "; there is a table at " : "", nearby ? nearby : "");
    free(nearby);
    return HL_NOT_FOUND;
}

static hl_status load(hl_storage *storage, bool is_metadata_table, hl_table **out, hl_error *err)
{
    *out = NULL;
    hl_table *table = hl_new(hl_table);
    table->storage = storage;
    table->config.is_metadata_table = is_metadata_table;
    hl_status status = load_config(storage, &table->config, err);
    if (status != HL_OK) {
        hl_table_free(table);
        return status == HL_NOT_FOUND && !is_metadata_table ? fail_as_no_table(storage, err) : status;
    }
    table->dialect = hl_config_dialect(&table->config);
    *out = table;
    return HL_OK;
}

hl_status hl_table_load(hl_storage *storage, hl_table **out, hl_error *err)
{
    return load(storage, false, out, err);
}

hl_status hl_table_load_metadata(hl_storage *storage, hl_table **out, hl_error *err)
{
    return load(storage, true, out, err);
}

static void set_all(hl_properties *to, const hl_properties *from)
{
    for (size_t i = 0; i < from->count; i++)
        hl_properties_set(to, from->items[i].key, from->items[i].value);
}

static void print_with_checksum(hl_properties *properties, hl_buf *out)
{
    char *checksum = checksum_of(properties);
    hl_properties_set(properties, CHECKSUM_KEY, checksum);
    free(checksum);
    hl_properties_print(properties, out);
}

hl_status hl_table_check_config(const hl_table_config *config, hl_error *err)
{
    hl_properties properties = {0};
    hl_status status = hl_config_spell(config, &properties, err);
    hl_properties_free(&properties);
    return status;
}

hl_status hl_table_create(hl_storage *storage, const hl_table_config *config, hl_table **out, hl_error *err)
{
    *out = NULL;
    hl_properties properties = {0};
    hl_buf text = {0};
    hl_status status = hl_config_spell(config, &properties, err);
    if (status == HL_OK) {
        for (size_t i = 0; i < config->properties.count; i++) {
            const hl_property *further = &config->properties.items[i];
            if (!hl_properties_get(&properties, further->key))
                hl_properties_set(&properties, further->key, further->value);
        }
        print_with_checksum(&properties, &text);
        status = storage->ops->create(storage, HL_PROPERTIES_PATH, hl_buf_view(&text), err);
    }
    if (status == HL_OK)
        status = hl_table_load(storage, out, err);
    /* Java lists the timeline's folders without asking whether they exist. */
    if (status == HL_OK)
        status = storage->ops->make_folder(storage, (*out)->dialect.archive_dir, err);
    if (status != HL_OK) {
        hl_table_free(*out);
        *out = NULL;
    }
    hl_buf_free(&text);
    hl_properties_free(&properties);
    return status;
}

hl_status hl_table_create_metadata(hl_storage *storage, const hl_table_config *data, hl_error *err)
{
    hl_properties properties = {0};
    hl_buf text = {0};
    hl_table *table = NULL;
    hl_config_spell_metadata(data, &properties);
    print_with_checksum(&properties, &text);
    hl_status status = storage->ops->create(storage, HL_PROPERTIES_PATH, hl_buf_view(&text), err);
    if (status == HL_OK)
        status = hl_table_load_metadata(storage, &table, err);
    if (status == HL_OK)
        status = storage->ops->make_folder(storage, table->dialect.archive_dir, err);
    hl_table_free(table);
    hl_buf_free(&text);
    hl_properties_free(&properties);
    return status;
}

hl_status hl_table_update(hl_table *table, const hl_properties *changes, hl_error *err)
{
    hl_table_config config = {.is_metadata_table = table->config.is_metadata_table};
    hl_buf text = {0};
    hl_status status = read_properties(table->storage, &config.properties, err);
    if (status == HL_OK) {
        set_all(&config.properties, changes);
        print_with_checksum(&config.properties, &text);
        status = hl_config_interpret(&config, err);
    }
    if (status == HL_OK && config.version != table->config.version)
        status = hl_fail(err, HL_CONFLICT, "%s has changed from table version %d to %d", table->storage->location,
                         table->config.version, config.version);
    if (status == HL_OK)
        status = table->storage->ops->replace(table->storage, HL_PROPERTIES_PATH, hl_buf_view(&text), err);
    if (status == HL_OK) {
        hl_table_config_free(&table->config);
        table->config = config;
    } else {
        hl_table_config_free(&config);
    }
    hl_buf_free(&text);
    return status;
}

void hl_table_free(hl_table *table)
{
    if (!table)
        return;
    hl_table_config_free(&table->config);
    free(table->dialect.timeline_dir);
    free(table->dialect.archive_dir);
    free(table);
}
