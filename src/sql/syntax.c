#include "sql/syntax.h"

#include "base/text.h"
#include "sql/engine_internal.h"

/* jansson holds no number above the largest signed one, and DuckDB writes such as the place of a node that has none and
 * as the low half of a wide constant. So in a tree these members are strings; this puts `quote` around their digits. */
static void requote_unsigned(const char *json, const char *quote, hl_buf *out)
{
    for (const char *at = json; *at;) {
        bool is_unsigned = hl_text_starts_with(at, "\"query_location\":") || hl_text_starts_with(at, "\"lower\":");
        const char *end = is_unsigned ? strchr(at, ':') + 1 : at + 1;
        hl_buf_append(out, at, (size_t)(end - at));
        at = end;
        bool is_quoted = *at == '"';
        size_t digits = is_unsigned ? strspn(at + is_quoted, "0123456789") : 0;
        if (digits) {
            hl_buf_printf(out, "%s%.*s%s", quote, (int)digits, at + is_quoted, quote);
            at += digits + (is_quoted ? 2 : 0);
        }
    }
}

/* Appends the text that `function` makes of `argument`. */
static hl_status call(hl_engine *engine, const char *function, const char *argument, const char *more, hl_buf *out,
                      hl_error *err)
{
    hl_buf query = {0};
    hl_buf_printf(&query, "SELECT %s(", function);
    hl_sql_quote_text(argument, &query);
    hl_buf_printf(&query, "%s)", more);
    hl_batch answer = {0};
    hl_status status = hl_engine_fetch(engine, hl_buf_text(&query), &answer, err);
    if (status == HL_OK)
        hl_buf_append_view(out, hl_column_view(answer.children, 0));
    hl_column_free(&answer);
    hl_buf_free(&query);
    return status;
}

json_t *hl_syntax_tree(hl_engine *engine, const char *statement, hl_error *err)
{
    hl_buf written = {0};
    hl_buf readable = {0};
    json_t *tree = NULL;
    if (call(engine, "json_serialize_sql", statement, ", skip_null := true", &written, err) == HL_OK) {
        requote_unsigned(hl_buf_text(&written), "\"", &readable);
        json_error_t problem;
        json_t *reply = json_loads(hl_buf_text(&readable), 0, &problem);
        tree = json_incref(json_array_get(json_object_get(reply, "statements"), 0));
        if (!tree)
            hl_error_set(err, HL_BAD_INPUT, "%s",
                         !reply                                      ? problem.text
                         : hl_node_is(reply, "error_type", "parser") ? hl_node_text(reply, "error_message")
                                                                     : "the statement is not a SELECT");
        json_decref(reply);
    }
    hl_buf_free(&readable);
    hl_buf_free(&written);
    return tree;
}

hl_status hl_syntax_print(hl_engine *engine, json_t *tree, hl_buf *out, hl_error *err)
{
    json_t *reply = json_pack("{s:b, s:[O]}", "error", false, "statements", tree);
    char *json = json_dumps(reply, JSON_COMPACT);
    hl_buf written = {0};
    requote_unsigned(json, "", &written);
    hl_status status = call(engine, "json_deserialize_sql", hl_buf_text(&written), "", out, err);
    hl_buf_free(&written);
    free(json);
    json_decref(reply);
    return status;
}

bool hl_node_lacks(const json_t *node, const char *key)
{
    const json_t *member = json_object_get(node, key);
    return !member || (json_is_array(member) && !json_array_size(member)) ||
           (json_is_string(member) && !json_string_length(member));
}

bool hl_node_find(json_t *tree, bool (*visit)(json_t *node, void *context), void *context)
{
    bool is_found = json_is_object(tree) && visit(tree, context);
    for (size_t i = 0; !is_found && i < json_array_size(tree); i++)
        is_found = hl_node_find(json_array_get(tree, i), visit, context);
    for (void *at = json_object_iter(tree); !is_found && at; at = json_object_iter_next(tree, at))
        is_found = hl_node_find(json_object_iter_value(at), visit, context);
    return is_found;
}

json_t *hl_node_make_column(const char *table, const char *column)
{
    return json_pack("{s:s, s:s, s:o}", "class", "COLUMN_REF", "type", "COLUMN_REF", "column_names",
                     *table ? json_pack("[s, s]", table, column) : json_pack("[s]", column));
}
