#include "sql/transform/trace.h"

#include <strings.h>

#include "sql/transform/source.h"

/* A name that WITH has defined. */
typedef struct named_query {
    const char *name;
    bool carries;
} named_query;

/* A table or query "carries" if its rows come from those of `source`. */
typedef struct tracer {
    const hl_field *schema;
    HL_VEC(named_query) scope;
    hl_error *err;
} tracer;

/* The table in a FROM clause that carries. */
typedef struct carrier {
    const char *name; /* NULL if there is none. */
    bool is_source;
} carrier;

static hl_status refuse(hl_error *err, const char *what)
{
    return hl_fail(err, HL_BAD_OPTION,
                   "%s is not possible here, because the result would depend on how the records are cut into batches; "
                   "store the rows, and query the table with `hoodlet sql`",
                   what);
}

void hl_trace_explain_failure(hl_error *err)
{
    if (strstr(err->message, HL_ORIGIN_COLUMN "\" must appear in the GROUP BY"))
        (void)refuse(err, "an aggregate over " HL_SOURCE_NAME);
}

static carrier carrier_named(const tracer *self, const json_t *table)
{
    const char *name = hl_node_text(table, "table_name");
    const char *shown = hl_node_lacks(table, "alias") ? name : hl_node_text(table, "alias");
    for (size_t i = self->scope.count; hl_node_lacks(table, "schema_name") && i-- > 0;)
        if (strcasecmp(self->scope.items[i].name, name) == 0)
            return (carrier){self->scope.items[i].carries ? shown : NULL};
    return strcasecmp(name, HL_SOURCE_NAME) == 0 ? (carrier){shown, true} : (carrier){0};
}

static bool is_carrier(json_t *node, void *self)
{
    return hl_node_is(node, "type", "BASE_TABLE") && carrier_named(self, node).name;
}

static bool is_subquery_of_carrier(json_t *node, void *self)
{
    return hl_node_is(node, "class", "SUBQUERY") && hl_node_find(json_object_get(node, "subquery"), is_carrier, self);
}

static hl_status trace_query(tracer *self, json_t *query, bool *carries);
static hl_status trace_table(tracer *self, json_t *table, carrier *out);

static hl_status trace_join(tracer *self, json_t *join, carrier *out)
{
    carrier left = {0};
    carrier right = {0};
    hl_status status = trace_table(self, json_object_get(join, "left"), &left);
    if (status == HL_OK)
        status = trace_table(self, json_object_get(join, "right"), &right);
    *out = left.name ? left : right;
    if (status != HL_OK || !out->name)
        return status;
    if (left.name && right.name)
        return refuse(self->err, "a join of " HL_SOURCE_NAME " with itself");
    if (hl_node_is(join, "ref_type", "POSITIONAL") || (right.name && hl_node_is(join, "ref_type", "ASOF")))
        return refuse(self->err, "a join that picks rows of " HL_SOURCE_NAME " by position or nearness");
    if (!hl_node_lacks(join, "alias"))
        out->name = hl_node_text(join, "alias");
    bool follows_carrier =
        hl_node_is(join, "join_type", "INNER") ||
        (!hl_node_is(join, "join_type", "FULL") && hl_node_is(join, "join_type", "RIGHT") == (right.name != NULL));
    return follows_carrier ? HL_OK
                           : refuse(self->err, "a join whose rows may have no row of " HL_SOURCE_NAME " behind them");
}

static hl_status trace_table(tracer *self, json_t *table, carrier *out)
{
    *out = (carrier){0};
    hl_status status = HL_OK;
    if (hl_node_is(table, "type", "BASE_TABLE")) {
        *out = carrier_named(self, table);
    } else if (hl_node_is(table, "type", "JOIN")) {
        status = trace_join(self, table, out);
    } else if (hl_node_is(table, "type", "SUBQUERY")) {
        bool carries = false;
        status = trace_query(self, json_object_get(json_object_get(table, "subquery"), "node"), &carries);
        out->name = carries ? hl_node_text(table, "alias") : NULL;
    } else if (hl_node_find(table, is_carrier, self)) {
        return refuse(self->err, "handing all of " HL_SOURCE_NAME " to PIVOT or to a function");
    }
    if (status == HL_OK && out->name && !hl_node_lacks(table, "sample"))
        return refuse(self->err, "a sample");
    return status;
}

static void exclude(json_t *star, const char *name)
{
    json_t *excluded = json_object_get(star, "exclude_list");
    for (size_t i = 0; i < json_array_size(excluded); i++)
        if (strcasecmp(json_string_value(json_array_get(excluded, i)), name) == 0)
            return;
    json_array_append_new(excluded, json_string(name));
}

static void hide_from_star(const tracer *self, carrier from, json_t *star)
{
    if (!hl_node_lacks(star, "expr") ||
        (!hl_node_lacks(star, "relation_name") && strcasecmp(hl_node_text(star, "relation_name"), from.name) != 0))
        return;
    hl_names hidden = {0};
    if (from.is_source)
        hl_source_list_hidden(self->schema, &hidden);
    else
        hl_names_add(&hidden, HL_ORIGIN_COLUMN);
    for (size_t i = 0; i < hidden.count; i++)
        exclude(star, hidden.items[i]);
    hl_names_free(&hidden);
}

/* The table's name alone, as in to_json(source), is a struct of all its columns, and would show the hidden ones. */
static hl_status hide_from_whole_row(const tracer *self, carrier from, json_t *reference)
{
    const json_t *names = json_object_get(reference, "column_names");
    if (json_array_size(names) != 1 || strcasecmp(json_string_value(json_array_get(names, 0)), from.name) != 0 ||
        hl_source_field_index(self->schema, from.name) >= 0 || !self->schema->child_count)
        return HL_OK;
    if (!from.is_source)
        return hl_fail(
            self->err, HL_BAD_OPTION,
            "%s names a subquery; give it another name than any column's, and write struct_pack(*COLUMNS(*)) "
            "for its whole row",
            from.name);
    json_t *members = json_array();
    for (size_t i = 0; i < self->schema->child_count; i++)
        json_array_append_new(members, hl_node_make_column(from.name, self->schema->children[i].name));
    json_object_del(reference, "column_names");
    json_object_update_new(reference, json_pack("{s:s, s:s, s:s, s:o}", "class", "FUNCTION", "type", "FUNCTION",
                                                "function_name", "struct_pack", "children", members));
    return HL_OK;
}

/* The expressions of one SELECT, without those of the queries inside them. */
static hl_status trace_expressions(const tracer *self, carrier from, json_t *node)
{
    hl_status status = HL_OK;
    if (hl_node_is(node, "class", "WINDOW"))
        return refuse(self->err, "a window function over " HL_SOURCE_NAME);
    if (hl_node_is(node, "class", "COLUMN_REF"))
        return hide_from_whole_row(self, from, node);
    if (hl_node_is(node, "class", "STAR"))
        hide_from_star(self, from, node);
    for (size_t i = 0; status == HL_OK && i < json_array_size(node); i++)
        status = trace_expressions(self, from, json_array_get(node, i));
    for (void *at = json_object_iter(node); status == HL_OK && at; at = json_object_iter_next(node, at))
        if (strcmp(json_object_iter_key(at), "subquery") != 0 && strcmp(json_object_iter_key(at), "cte_map") != 0)
            status = trace_expressions(self, from, json_object_iter_value(at));
    return status;
}

static hl_status trace_select(tracer *self, json_t *select, bool *carries)
{
    static const char *const clauses[] = {"select_list", "from_table", "where_clause",     "having",
                                          "qualify",     "modifiers",  "group_expressions"};
    for (size_t i = 0; i < HL_COUNT(clauses); i++)
        if (hl_node_find(json_object_get(select, clauses[i]), is_subquery_of_carrier, self))
            return refuse(self->err, "a subquery that compares a row with other rows of " HL_SOURCE_NAME);
    carrier from;
    hl_status status = trace_table(self, json_object_get(select, "from_table"), &from);
    *carries = from.name;
    if (status != HL_OK || !*carries)
        return status;
    if (!hl_node_lacks(select, "group_sets") || !hl_node_lacks(select, "having") ||
        !hl_node_is(select, "aggregate_handling", "STANDARD_HANDLING"))
        return refuse(self->err, "an aggregate with GROUP BY or HAVING");
    if (!hl_node_lacks(select, "sample"))
        return refuse(self->err, "a sample");
    status = trace_expressions(self, from, select);
    json_array_append_new(json_object_get(select, "select_list"), hl_node_make_column("", HL_ORIGIN_COLUMN));
    return status;
}

static hl_status trace_set_operation(tracer *self, json_t *operation, bool *carries)
{
    bool right_carries = false;
    hl_status status = trace_query(self, json_object_get(operation, "left"), carries);
    if (status == HL_OK)
        status = trace_query(self, json_object_get(operation, "right"), &right_carries);
    if (status != HL_OK || !(*carries || right_carries))
        return status;
    if (!hl_text_starts_with(hl_node_text(operation, "setop_type"), "UNION") ||
        !json_is_true(json_object_get(operation, "setop_all")))
        return refuse(self->err, "EXCEPT, INTERSECT or UNION without ALL");
    return *carries == right_carries ? HL_OK : refuse(self->err, "a union of " HL_SOURCE_NAME " with other rows");
}

static hl_status trace_query(tracer *self, json_t *query, bool *carries)
{
    size_t outer_count = self->scope.count;
    json_t *definitions = json_object_get(json_object_get(query, "cte_map"), "map");
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < json_array_size(definitions); i++) {
        json_t *definition = json_array_get(definitions, i);
        json_t *body = json_object_get(json_object_get(json_object_get(definition, "value"), "query"), "node");
        named_query named = {hl_node_text(definition, "key")};
        status = trace_query(self, body, &named.carries);
        hl_vec_push(&self->scope, named);
    }
    if (status == HL_OK && hl_node_is(query, "type", "SELECT_NODE"))
        status = trace_select(self, query, carries);
    else if (status == HL_OK && hl_node_is(query, "type", "SET_OPERATION_NODE"))
        status = trace_set_operation(self, query, carries);
    else if (status == HL_OK && hl_node_find(query, is_carrier, self))
        status = refuse(self->err, "a recursive query over " HL_SOURCE_NAME);
    self->scope.count = outer_count;

    const json_t *modifier = json_array_get(json_object_get(query, "modifiers"), 0);
    if (status != HL_OK || !*carries || !modifier)
        return status;
    if (hl_node_is(modifier, "type", "DISTINCT_MODIFIER"))
        return refuse(self->err, "DISTINCT (which --key does for the whole table)");
    return refuse(self->err, hl_node_is(modifier, "type", "ORDER_MODIFIER") ? "ORDER BY" : "LIMIT or OFFSET");
}

hl_status hl_trace_origins(json_t *tree, const hl_field *source_schema, hl_error *err)
{
    tracer self = {.schema = source_schema, .err = err};
    bool carries = false;
    hl_status status = trace_query(&self, json_object_get(tree, "node"), &carries);
    hl_vec_free(&self.scope);
    if (status == HL_OK && !carries)
        return hl_fail(err, HL_BAD_OPTION, "the statement must read the records, as in SELECT * FROM " HL_SOURCE_NAME);
    return status;
}
