#include "table/member.h"
#include "table/schema.h"

#define HISTORY_DIR ".hoodie/.schema"

/* Every column that any version of the schema had, both ways round. */
typedef struct columns {
    json_t *name_by_id;
    json_t *id_by_name;
} columns;

/* False if `key` already stands for something else. */
static bool remember(json_t *map, const char *key, const char *value)
{
    const char *known = json_string_value(json_object_get(map, key));
    return known ? strcmp(known, value) == 0 : json_object_set_new(map, key, json_string(value)) == 0;
}

static hl_status check_type(const columns *seen, const json_t *type, const char *parent, int depth, hl_error *err)
{
    if (!json_is_object(type) || depth > HL_MAX_NESTING)
        return HL_OK;
    hl_status status = check_type(seen, json_object_get(type, "element"), parent, depth + 1, err);
    if (status == HL_OK)
        status = check_type(seen, json_object_get(type, "value"), parent, depth + 1, err);
    const json_t *fields = json_object_get(type, "fields");
    for (size_t i = 0; status == HL_OK && i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        char *name = hl_format("%s%s%s", parent, *parent ? "." : "", hl_member_text(field, "name"));
        char *id = hl_format("%llu", (unsigned long long)hl_member_count(field, "id"));
        if (!remember(seen->name_by_id, id, name))
            status = hl_fail(err, HL_UNSUPPORTED, "columns %s and %s are one column, renamed",
                             hl_member_text(seen->name_by_id, id), name);
        else if (!remember(seen->id_by_name, name, id))
            status = hl_fail(err, HL_UNSUPPORTED, "column %s took the name of an earlier one", name);
        else
            status = check_type(seen, json_object_get(field, "type"), name, depth + 1, err);
        free(id);
        free(name);
    }
    return status;
}

static hl_status check_history(hl_table *table, const char *name, hl_error *err)
{
    char *path = hl_path_join(HISTORY_DIR, name);
    hl_buf text = {0};
    json_t *history = NULL;
    columns seen = {json_object(), json_object()};
    hl_status status = hl_storage_read(table->storage, path, &text, err);
    if (status == HL_OK)
        status = hl_instant_decode(hl_buf_view(&text), &history, err);
    const json_t *schemas = json_object_get(history, "schemas");
    for (size_t i = 0; status == HL_OK && i < json_array_size(schemas); i++)
        status = check_type(&seen, json_array_get(schemas, i), "", 0, err);
    if (status != HL_OK)
        hl_error_add_context(err, "cannot follow the changes that schema on read recorded in %s/%s",
                             table->storage->location, path);
    json_decref(seen.name_by_id);
    json_decref(seen.id_by_name);
    json_decref(history);
    hl_buf_free(&text);
    free(path);
    return status;
}

/* Each file holds the whole history, so the newest is enough. */
hl_status hl_table_check_column_names(hl_table *table, hl_error *err)
{
    hl_entries entries = {0};
    hl_status status = table->storage->ops->list(table->storage, HISTORY_DIR, &entries, err);
    const char *newest = NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (hl_text_ends_with(entries.items[i].name, ".schemacommit"))
            newest = entries.items[i].name;
    if (status == HL_OK && newest)
        status = check_history(table, newest, err);
    hl_entries_free(&entries);
    return status;
}
