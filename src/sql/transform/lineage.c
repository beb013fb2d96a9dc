#include "sql/transform/lineage.h"

#include <strings.h>

#include "sql/transform/source.h"

/* What `source` is called if the FROM clause reads it as it is; otherwise NULL. */
static const char *name_of_source(const json_t *table)
{
    if (hl_node_is(table, "type", "JOIN") && hl_node_lacks(table, "alias")) {
        const char *name = name_of_source(json_object_get(table, "left"));
        /* A column that the sides share takes its value from the left. */
        bool shares_columns = !hl_node_lacks(table, "using_columns") || hl_node_is(table, "ref_type", "NATURAL");
        return name || shares_columns ? name : name_of_source(json_object_get(table, "right"));
    }
    if (!hl_node_is(table, "type", "BASE_TABLE") ||
        strcasecmp(hl_node_text(table, "table_name"), HL_SOURCE_NAME) != 0 ||
        !hl_node_lacks(table, "column_name_alias"))
        return NULL;
    return hl_node_lacks(table, "alias") ? HL_SOURCE_NAME : hl_node_text(table, "alias");
}

/* In a list of strings, or of entries with a key. */
static bool is_listed(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (strcasecmp(json_is_string(entry) ? json_string_value(entry) : hl_node_text(entry, "key"), name) == 0)
            return true;
    }
    return false;
}

static bool star_copies(const json_t *star, const char *source, const char *name)
{
    return json_is_false(json_object_get(star, "columns")) && hl_node_lacks(star, "alias") &&
           hl_node_lacks(star, "rename_list") && hl_node_lacks(star, "qualified_exclude_list") &&
           (hl_node_lacks(star, "relation_name") || strcasecmp(hl_node_text(star, "relation_name"), source) == 0) &&
           !is_listed(json_object_get(star, "exclude_list"), name) &&
           !is_listed(json_object_get(star, "replace_list"), name);
}

static const char *last_name(const json_t *reference)
{
    const json_t *names = json_object_get(reference, "column_names");
    return json_string_value(json_array_get(names, json_array_size(names) - 1));
}

static bool reference_copies(const json_t *reference, const char *source, const char *name)
{
    const json_t *names = json_object_get(reference, "column_names");
    const char *shown = hl_node_lacks(reference, "alias") ? last_name(reference) : hl_node_text(reference, "alias");
    return strcasecmp(shown, name) == 0 &&
           (json_array_size(names) == 1 ||
            (json_array_size(names) == 2 && strcasecmp(json_string_value(json_array_get(names, 0)), source) == 0));
}

ptrdiff_t hl_lineage_copied_field(const json_t *tree, const hl_field *source_schema, const char *name)
{
    const json_t *select = json_object_get(tree, "node");
    const char *source = name_of_source(json_object_get(select, "from_table"));
    if (!source || is_listed(json_object_get(json_object_get(select, "cte_map"), "map"), HL_SOURCE_NAME))
        return -1;
    const json_t *items = json_object_get(select, "select_list");
    ptrdiff_t field = -1;
    for (size_t i = 0; field < 0 && i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (hl_node_is(item, "class", "STAR") && star_copies(item, source, name))
            field = hl_source_field_index(source_schema, name);
        else if (hl_node_is(item, "class", "COLUMN_REF") && reference_copies(item, source, name))
            field = hl_source_field_index(source_schema, last_name(item));
    }
    return field;
}

static bool list_made_names(json_t *node, void *out)
{
    static const char *const lists[] = {"column_name_alias", "aliases", "replace_list", "rename_list"};
    const char *alias = hl_node_text(node, "alias");
    bool keeps_its_name = hl_node_is(node, "class", "COLUMN_REF") && strcasecmp(alias, last_name(node)) == 0;
    if (*alias && !hl_node_lacks(node, "class") && !keeps_its_name)
        hl_names_add(out, alias);
    for (size_t i = 0; i < HL_COUNT(lists); i++) {
        const json_t *list = json_object_get(node, lists[i]);
        for (size_t at = 0; at < json_array_size(list); at++) {
            const json_t *entry = json_array_get(list, at);
            hl_names_add(out, json_is_string(entry) ? json_string_value(entry) : hl_node_text(entry, "key"));
            hl_names_add(out, hl_node_text(entry, "value"));
        }
    }
    return false;
}

void hl_lineage_list_made_names(json_t *tree, hl_names *out)
{
    (void)hl_node_find(tree, list_made_names, out);
}
