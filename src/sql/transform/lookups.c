#include "sql/transform/lookups.h"

#include "sql/engine_internal.h"

typedef struct loader {
    hl_engine *engine;
    hl_names *columns;
    size_t count;
    hl_error *err;
} loader;

/* What DuckDB calls a file that has no alias, which the caller owns; NULL if `table` is no file. */
static char *name_of_file(const json_t *table)
{
    const char *function = hl_node_text(json_object_get(table, "function"), "function_name");
    if (hl_node_is(table, "type", "TABLE_FUNCTION"))
        return hl_text_starts_with(function, "read_") || hl_text_ends_with(function, "_scan") ? hl_text_copy(function)
                                                                                              : NULL;
    const char *path = hl_node_text(table, "table_name");
    if (!hl_node_is(table, "type", "BASE_TABLE") || (!strchr(path, '.') && hl_node_lacks(table, "schema_name")))
        return NULL;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return hl_text_of_view(hl_view_at(name, strcspn(name, ".")));
}

static hl_status copy_to_table(const loader *self, json_t *file, const char *name)
{
    json_t *query = hl_syntax_tree(self->engine, "FROM file", self->err);
    if (!query)
        return self->err->status;
    json_object_set(json_object_get(query, "node"), "from_table", file);
    hl_buf text = {0};
    hl_buf_printf(&text, "CREATE TABLE %s AS ", name);
    hl_status status = hl_syntax_print(self->engine, query, &text, self->err);
    hl_buf_printf(&text, "; FROM %s LIMIT 0", name);
    hl_answer *answer = NULL;
    if (status == HL_OK)
        status = hl_engine_query(self->engine, hl_buf_text(&text), &answer, self->err);
    for (size_t i = 0; status == HL_OK && i < hl_answer_schema(answer)->child_count; i++)
        hl_names_add(self->columns, hl_answer_schema(answer)->children[i].name);
    hl_answer_free(answer);
    hl_buf_free(&text);
    json_decref(query);
    return status;
}

static bool fails_to_load(json_t *table, void *context)
{
    loader *self = context;
    const json_t *function = hl_node_is(table, "type", "TABLE_FUNCTION") ? json_object_get(table, "function") : NULL;
    if (hl_text_starts_with(hl_node_text(function, "function_name"), "query")) {
        hl_error_set(self->err, HL_BAD_OPTION, "query() and query_table() hide what they read; write it out");
        return true;
    }
    char *file_name = name_of_file(table);
    if (!file_name)
        return false;
    char *name = hl_format("_hoodlet_lookup_%zu", ++self->count);
    hl_status status = copy_to_table(self, table, name);
    json_t *reference = json_pack("{s:s, s:s, s:s}", "type", "BASE_TABLE", "table_name", name, "alias",
                                  hl_node_lacks(table, "alias") ? file_name : hl_node_text(table, "alias"));
    json_object_clear(table);
    json_object_update_new(table, reference);
    free(name);
    free(file_name);
    return status != HL_OK;
}

hl_status hl_lookups_load(hl_engine *engine, json_t *tree, hl_names *columns, hl_error *err)
{
    loader self = {.engine = engine, .columns = columns, .err = err};
    return hl_node_find(tree, fails_to_load, &self) ? err->status : HL_OK;
}
