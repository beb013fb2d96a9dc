#include <strings.h>

#include "sql/hints.h"
#include "sql/lexer.h"

typedef struct search {
    const char *table;
    size_t mentions; /* As a table's name, or a WITH clause's. */
    bool has_hidden_reads;
    bool is_found;
    hl_table_filter filter;
} search;

static bool is_plain_reference(const json_t *source, const char *table)
{
    return hl_node_is(source, "type", "BASE_TABLE") && strcasecmp(hl_node_text(source, "table_name"), table) == 0 &&
           (hl_node_lacks(source, "catalog_name") || hl_node_is(source, "catalog_name", "memory")) &&
           (hl_node_lacks(source, "schema_name") || hl_node_is(source, "schema_name", "main")) &&
           hl_node_lacks(source, "column_name_alias") && hl_node_lacks(source, "at_clause");
}

/* The table's reference in a FROM clause, if leaving out some of its rows only leaves out the joined rows made from
 * them. That is not so under a sample, on the side of an outer join that is filled with nulls, or in a join that pairs
 * rows by position or nearness. */
static const json_t *find_filterable(const json_t *source, const char *table)
{
    if (!hl_node_lacks(source, "sample"))
        return NULL;
    if (is_plain_reference(source, table))
        return source;
    if (!hl_node_is(source, "type", "JOIN") || !hl_node_lacks(source, "alias") ||
        !hl_lexeme_is_any(hl_lexeme_at(hl_node_text(source, "ref_type")), "REGULAR CROSS NATURAL"))
        return NULL;
    hl_lexeme kind = hl_lexeme_at(hl_node_text(source, "join_type"));
    const json_t *found = NULL;
    if (hl_lexeme_is_any(kind, "INNER LEFT SEMI ANTI"))
        found = find_filterable(json_object_get(source, "left"), table);
    if (!found && hl_lexeme_is_any(kind, "INNER RIGHT"))
        found = find_filterable(json_object_get(source, "right"), table);
    return found;
}

/* After USING or NATURAL, a bare name may mean the other side's column, which may be of another type. */
static bool merges_columns(const json_t *source)
{
    return hl_node_is(source, "type", "JOIN") &&
           (!hl_node_lacks(source, "using_columns") || hl_node_is(source, "ref_type", "NATURAL") ||
            merges_columns(json_object_get(source, "left")) || merges_columns(json_object_get(source, "right")));
}

static void examine_select(const json_t *select, search *state)
{
    const json_t *source = json_object_get(select, "from_table");
    const json_t *reference = find_filterable(source, state->table);
    if (!reference || hl_node_lacks(select, "where_clause") || !hl_node_lacks(select, "sample"))
        return;
    state->is_found = true;
    state->filter = (hl_table_filter){
        .condition = json_object_get(select, "where_clause"),
        .qualifier = hl_node_text(reference, hl_node_lacks(reference, "alias") ? "table_name" : "alias"),
        .owns_bare_names = !merges_columns(source),
    };
}

/* Others, such as query_table, can be handed a table's name as text. */
static bool reads_no_tables(const json_t *function)
{
    return hl_lexeme_is_any(
        hl_lexeme_at(hl_node_text(function, "function_name")),
        "unnest range generate_series read_csv read_csv_auto read_parquet read_json read_json_auto");
}

static void walk(const json_t *node, search *state)
{
    for (size_t i = 0; i < json_array_size(node); i++)
        walk(json_array_get(node, i), state);
    if (!json_is_object(node))
        return;

    static const char *const naming_keys[] = {"table_name", "key", "cte_name"};
    for (size_t i = 0; i < HL_COUNT(naming_keys); i++)
        state->mentions += strcasecmp(hl_node_text(node, naming_keys[i]), state->table) == 0;
    if (hl_node_is(node, "type", "TABLE_FUNCTION") && !reads_no_tables(json_object_get(node, "function")))
        state->has_hidden_reads = true;
    /* SUMMARIZE keeps its table's name as quoted text. */
    if (hl_node_is(node, "type", "SHOW_REF"))
        state->has_hidden_reads = true;
    if (hl_node_is(node, "type", "SELECT_NODE"))
        examine_select(node, state);

    json_t *object = (json_t *)node; /* Iterating changes nothing. */
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
        walk(json_object_iter_value(member), state);
}

bool hl_table_filter_find(const json_t *tree, const char *table, hl_table_filter *out)
{
    search state = {.table = table};
    walk(tree, &state);
    *out = state.filter;
    return state.is_found && state.mentions == 1 && !state.has_hidden_reads;
}
