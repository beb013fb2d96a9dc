#include "services/hive/entry.h"

#include <strings.h>

#include "services/hive/location.h"

#define INSTANT_KEY "last_commit_time_sync"
#define COMPLETED_KEY "last_commit_completion_time_sync"

static const hl_thrift *parameters_of(const hl_thrift *table)
{
    return hl_thrift_get(table, HL_HMS_TABLE_PARAMETERS, HL_THRIFT_MAP);
}

static const hl_thrift *columns_of(const hl_thrift *table)
{
    return hl_thrift_get(hl_hive_storage_of(table), HL_HMS_STORAGE_COLUMNS, HL_THRIFT_LIST);
}

/* The caller owns the result. */
static char *list_keys(const hl_thrift *table)
{
    const hl_thrift *keys = hl_thrift_get(table, HL_HMS_TABLE_PARTITION_KEYS, HL_THRIFT_LIST);
    hl_buf names = {0};
    for (size_t i = 0; i < keys->items.count; i++)
        hl_buf_printf(&names, "%s%s", i ? ", " : "", hl_thrift_text(&keys->items.items[i], HL_HMS_COLUMN_NAME));
    return hl_buf_take_text(&names);
}

static bool is_hudi_table(const hl_thrift *table)
{
    const char *provider = hl_thrift_map_get(parameters_of(table), "spark.sql.sources.provider");
    return (provider && strcasestr(provider, "hudi")) ||
           strcasestr(hl_thrift_text(hl_hive_storage_of(table), HL_HMS_STORAGE_INPUT_FORMAT), "hoodie");
}

hl_status hl_hive_entry_check(const hl_thrift *stored, const hl_thrift *wanted, hl_error *err)
{
    static const char advice[] = "It was left alone: drop it, or choose another name with --hive-table";
    if (!is_hudi_table(stored))
        return hl_fail(err, HL_CONFLICT, "it exists, and is not a Hudi table. %s", advice);
    if (!*hl_hive_root_of(stored) || !hl_hive_location_is_same(hl_hive_root_of(wanted), hl_hive_root_of(stored)))
        return hl_fail(err, HL_CONFLICT, "it is another table, at %.500s. %s", hl_hive_root_of(stored), advice);
    char *stored_keys = list_keys(stored);
    char *wanted_keys = list_keys(wanted);
    hl_status status = HL_OK;
    if (strcasecmp(stored_keys, wanted_keys) != 0)
        status = hl_fail(err, HL_CONFLICT,
                         "it is partitioned by (%.300s), not (%.300s), and Hive cannot change that. It was left alone: "
                         "drop it, or set hoodie.datasource.hive_sync.partition_fields",
                         stored_keys, wanted_keys);
    free(stored_keys);
    free(wanted_keys);
    return status;
}

static hl_time time_under(const hl_thrift *table, const char *key)
{
    const char *text = hl_thrift_map_get(parameters_of(table), key);
    hl_time time;
    return text && hl_time_parse(hl_view_of(text), &time) ? time : (hl_time){0};
}

hl_hive_mark hl_hive_entry_mark(const hl_thrift *stored)
{
    return (hl_hive_mark){time_under(stored, INSTANT_KEY), time_under(stored, COMPLETED_KEY)};
}

static bool has_same(const hl_thrift *a, const hl_thrift *b, int id)
{
    return strcasecmp(hl_thrift_text(a, id), hl_thrift_text(b, id)) == 0;
}

static bool are_same_columns(const hl_thrift *a, const hl_thrift *b)
{
    bool is_same = a->items.count == b->items.count;
    for (size_t i = 0; is_same && i < a->items.count; i++)
        is_same = has_same(&a->items.items[i], &b->items.items[i], HL_HMS_COLUMN_NAME) &&
                  has_same(&a->items.items[i], &b->items.items[i], HL_HMS_COLUMN_TYPE);
    return is_same;
}

bool hl_hive_entry_update_columns(hl_thrift *stored, const hl_thrift *wanted)
{
    const hl_thrift *old = columns_of(stored);
    if (are_same_columns(old, columns_of(wanted)))
        return false;
    hl_thrift columns = hl_thrift_copy(columns_of(wanted));
    for (size_t i = 0; i < columns.items.count; i++)
        for (size_t j = 0; j < old->items.count; j++)
            if (has_same(&columns.items.items[i], &old->items.items[j], HL_HMS_COLUMN_NAME))
                hl_thrift_set_text(&columns.items.items[i], HL_HMS_COLUMN_COMMENT,
                                   hl_thrift_text(&old->items.items[j], HL_HMS_COLUMN_COMMENT));
    hl_thrift_set(hl_thrift_edit(stored, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT), HL_HMS_STORAGE_COLUMNS, columns);
    /* Spark's CREATE TABLE leaves its schema in one piece, which it would go on preferring to the new pieces. */
    if (hl_thrift_map_get(parameters_of(wanted), HL_HIVE_SPARK_SCHEMA ".numParts"))
        hl_thrift_map_set(hl_thrift_edit(stored, HL_HMS_TABLE_PARAMETERS, HL_THRIFT_MAP), HL_HIVE_SPARK_SCHEMA, NULL);
    return true;
}

static bool set_all_but(const char *kept, const hl_thrift *from, hl_thrift *to)
{
    bool has_changed = false;
    for (size_t i = 0; i < from->items.count; i += 2)
        if (strcmp(from->items.items[i].text, kept) != 0)
            has_changed |= hl_thrift_map_set(to, from->items.items[i].text, from->items.items[i + 1].text);
    return has_changed;
}

/* The location keeps the spelling that it has: its readers are known to understand that. */
static bool update_storage(hl_thrift *storage, const hl_thrift *wanted)
{
    bool has_changed = !has_same(storage, wanted, HL_HMS_STORAGE_INPUT_FORMAT);
    hl_thrift_set_text(storage, HL_HMS_STORAGE_INPUT_FORMAT, hl_thrift_text(wanted, HL_HMS_STORAGE_INPUT_FORMAT));
    const hl_thrift *serde = hl_thrift_get(wanted, HL_HMS_STORAGE_SERDE, HL_THRIFT_STRUCT);
    hl_thrift *parameters = hl_thrift_edit(hl_thrift_edit(storage, HL_HMS_STORAGE_SERDE, HL_THRIFT_STRUCT),
                                           HL_HMS_SERDE_PARAMETERS, HL_THRIFT_MAP);
    if (!hl_thrift_map_get(parameters, "path"))
        has_changed |= hl_thrift_map_set(parameters, "path", hl_thrift_text(storage, HL_HMS_STORAGE_LOCATION));
    return set_all_but("path", hl_thrift_get(serde, HL_HMS_SERDE_PARAMETERS, HL_THRIFT_MAP), parameters) || has_changed;
}

bool hl_hive_entry_update_parameters(hl_thrift *stored, const hl_thrift *wanted, const hl_hive_mark *mark)
{
    bool has_changed =
        update_storage(hl_thrift_edit(stored, HL_HMS_TABLE_STORAGE, HL_THRIFT_STRUCT), hl_hive_storage_of(wanted));
    hl_thrift *parameters = hl_thrift_edit(stored, HL_HMS_TABLE_PARAMETERS, HL_THRIFT_MAP);
    has_changed |= set_all_but("EXTERNAL", parameters_of(wanted), parameters);
    has_changed |=
        hl_thrift_map_set(parameters, INSTANT_KEY, hl_time_is_set(&mark->instant) ? mark->instant.text : NULL);
    has_changed |=
        hl_thrift_map_set(parameters, COMPLETED_KEY, hl_time_is_set(&mark->completed) ? mark->completed.text : NULL);
    /* The server measured the folder once. Trusting that, a planner would broadcast a table that has since grown. */
    hl_thrift_map_set(parameters, "totalSize", NULL);
    hl_thrift_map_set(parameters, "numFiles", NULL);
    return has_changed;
}
