#include "metadata/indexes.h"

#include "metadata/keys.h"
#include "table/member.h"

#define COMPLETE_KEY "hoodie.table.metadata.partitions"
#define BEGUN_KEY COMPLETE_KEY ".inflight"
#define OWED_KEY "hoodlet.metadata.owed"
#define DEFINITIONS_KEY "hoodie.table.index.defs.path"
#define DEFINITIONS_PATH ".hoodie/.index_defs/index.json"

const char *const hl_metadata_index_names[HL_INDEX_COUNT] = {HL_FILES_INDEX, HL_COLUMN_STATS_INDEX,
                                                             HL_PARTITION_STATS_INDEX, HL_RECORD_INDEX};

char *hl_index_set_print(hl_index_set set)
{
    hl_buf list = {0};
    for (hl_metadata_index index = 0; index < HL_INDEX_COUNT; index++)
        if (hl_index_set_has(set, index))
            hl_buf_printf(&list, "%s%s", list.size ? "," : "", hl_metadata_index_names[index]);
    return hl_buf_take_text(&list);
}

static hl_index_set parse_list(const hl_table *table, const char *key, hl_names *others)
{
    hl_names names = {0};
    hl_index_set set = 0;
    hl_names_split(hl_properties_get(&table->config.properties, key), ',', &names);
    for (size_t i = 0; i < names.count; i++) {
        hl_metadata_index index = 0;
        while (index < HL_INDEX_COUNT && strcmp(names.items[i], hl_metadata_index_names[index]) != 0)
            index++;
        if (index < HL_INDEX_COUNT)
            set |= HL_INDEX_BIT(index);
        else if (others)
            hl_names_add(others, names.items[i]);
    }
    hl_names_free(&names);
    return set;
}

static const char *definitions_path(const hl_table *table)
{
    const char *path = hl_properties_get(&table->config.properties, DEFINITIONS_KEY);
    return path && *path ? path : DEFINITIONS_PATH;
}

/* *out is NULL if there is no such file. */
static hl_status read_definitions(hl_table *table, json_t **out, hl_error *err)
{
    hl_buf text = {0};
    *out = NULL;
    hl_status status = hl_storage_read(table->storage, definitions_path(table), &text, err);
    if (status == HL_OK)
        status = hl_instant_decode(hl_buf_view(&text), out, err);
    if (status == HL_CORRUPT)
        hl_error_add_context(err, "%s/%s is damaged", table->storage->location, definitions_path(table));
    hl_buf_free(&text);
    return status == HL_NOT_FOUND ? HL_OK : status;
}

static void interpret_definitions(const json_t *definitions, hl_announcement *out)
{
    const json_t *stats = json_object_get(definitions, HL_COLUMN_STATS_INDEX);
    const json_t *columns = json_object_get(stats, "sourceFields");
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (json_is_string(json_array_get(columns, i)))
            hl_names_add(&out->stat_columns, json_string_value(json_array_get(columns, i)));
    if (*hl_member_text(stats, "version"))
        out->has_typed_stats = strcmp(hl_member_text(stats, "version"), "V1") != 0;

    const json_t *options = json_object_get(json_object_get(definitions, HL_RECORD_INDEX), "indexOptions");
    if (hl_index_set_has(out->kept, HL_INDEX_RECORDS) &&
        strcmp(hl_member_text(options, "isPartitioned"), "true") == 0) {
        out->kept &= ~HL_INDEX_BIT(HL_INDEX_RECORDS);
        hl_names_add(&out->foreign, HL_RECORD_INDEX);
    }
}

hl_status hl_announcement_read(hl_table *table, hl_announcement *out, hl_error *err)
{
    hl_announcement_free(out);
    out->kept = parse_list(table, COMPLETE_KEY, &out->foreign);
    out->owed = parse_list(table, OWED_KEY, NULL);
    hl_names_split(hl_properties_get(&table->config.properties, BEGUN_KEY), ',', &out->foreign);
    out->has_definitions = table->dialect.has_completion_times;
    out->has_typed_stats = table->dialect.has_typed_stats;
    json_t *file = NULL;
    bool are_needed = out->has_definitions && (out->kept | out->owed) > HL_INDEX_BIT(HL_INDEX_FILES);
    hl_status status = are_needed ? read_definitions(table, &file, err) : HL_OK;
    interpret_definitions(json_object_get(file, "indexDefinitions"), out);
    json_decref(file);
    return status;
}

hl_status hl_announcement_write(hl_table *table, const hl_announcement *announcement, hl_error *err)
{
    hl_properties changes = {0};
    char *kept = hl_index_set_print(announcement->kept);
    char *owed = hl_index_set_print(announcement->owed);
    hl_properties_set(&changes, COMPLETE_KEY, kept);
    hl_properties_set(&changes, BEGUN_KEY, "");
    if (*owed || hl_properties_get(&table->config.properties, OWED_KEY))
        hl_properties_set(&changes, OWED_KEY, owed);
    if (announcement->has_definitions && announcement->kept > HL_INDEX_BIT(HL_INDEX_FILES))
        hl_properties_set(&changes, DEFINITIONS_KEY, definitions_path(table));
    hl_status status = hl_table_update(table, &changes, err);
    hl_properties_free(&changes);
    free(owed);
    free(kept);
    return status;
}

/* Takes `columns` and `options`. Hudi 1.0 knows no versions. */
static json_t *define(const hl_table *table, const char *index, const char *function, json_t *columns, json_t *options,
                      const char *version)
{
    return json_pack("{ss ss ss so so ss*}", "indexName", index, "indexType", index, "indexFunction", function,
                     "sourceFields", columns, "indexOptions", options, "version",
                     table->dialect.has_typed_stats ? version : NULL);
}

hl_status hl_announcement_define(hl_table *table, const hl_announcement *announcement, hl_index_set indexes,
                                 hl_error *err)
{
    if (!announcement->has_definitions)
        return HL_OK;
    json_t *definitions = json_object();
    if (hl_index_set_has(indexes, HL_INDEX_COLUMN_STATS)) {
        json_t *columns = json_array();
        for (size_t i = 0; i < announcement->stat_columns.count; i++)
            json_array_append_new(columns, json_string(announcement->stat_columns.items[i]));
        json_object_set_new(definitions, HL_COLUMN_STATS_INDEX,
                            define(table, HL_COLUMN_STATS_INDEX, HL_COLUMN_STATS_INDEX, columns, json_object(),
                                   announcement->has_typed_stats ? "V2" : "V1"));
    }
    if (hl_index_set_has(indexes, HL_INDEX_RECORDS) && table->dialect.has_typed_stats)
        json_object_set_new(
            definitions, HL_RECORD_INDEX,
            define(table, HL_RECORD_INDEX, "", json_array(), json_pack("{ss}", "isPartitioned", "false"), "V1"));
    bool is_needed = json_object_size(definitions) || hl_properties_get(&table->config.properties, DEFINITIONS_KEY);
    json_t *file = json_pack("{so}", "indexDefinitions", definitions);
    char *text = json_dumps(file, JSON_INDENT(2));
    hl_storage *storage = table->storage;
    hl_status status =
        is_needed ? storage->ops->replace(storage, definitions_path(table), hl_view_of(text), err) : HL_OK;
    free(text);
    json_decref(file);
    return status;
}

void hl_announcement_free(hl_announcement *announcement)
{
    hl_names_free(&announcement->foreign);
    hl_names_free(&announcement->stat_columns);
    *announcement = (hl_announcement){0};
}

hl_status hl_metadata_check_keepable(hl_table *table, hl_error *err)
{
    hl_announcement announcement = {0};
    hl_status status = hl_announcement_read(table, &announcement, err);
    if (status == HL_OK && announcement.foreign.count) {
        char *names = hl_names_join(&announcement.foreign, ", ");
        const char *complete = hl_properties_get(&table->config.properties, COMPLETE_KEY);
        status = hl_fail(err, HL_UNSUPPORTED,
                         "cannot write to %s: of its metadata table (" COMPLETE_KEY "=%s), Hoodlet cannot keep %s. It "
                         "keeps files, column_stats, partition_stats and the global record_index, once they are "
                         "built; --drop-metadata-indexes removes the others",
                         table->storage->location, complete ? complete : "", names);
        free(names);
    }
    hl_announcement_free(&announcement);
    return status;
}
