#ifndef HL_SQL_SYNTAX_H
#define HL_SQL_SYNTAX_H

/* DuckDB's syntax trees, as JSON. */

#include <jansson.h>

#include "sql/engine.h"

/* The tree of a query, which the caller owns. For any other statement it fills `err` and gives NULL. */
json_t *hl_syntax_tree(hl_engine *engine, const char *statement, hl_error *err);

/* Appends the query that `tree` stands for. */
HL_MUST_USE hl_status hl_syntax_print(hl_engine *engine, json_t *tree, hl_buf *out, hl_error *err);

/* "" if the member is absent or not a string. */
static inline const char *hl_node_text(const json_t *node, const char *key)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

static inline bool hl_node_is(const json_t *node, const char *key, const char *text)
{
    return strcmp(hl_node_text(node, key), text) == 0;
}

/* Whether the member is absent or empty. */
bool hl_node_lacks(const json_t *node, const char *key);

/* Calls `visit` on every object in `tree`, parents first, until it returns true. Returns whether it did. */
bool hl_node_find(json_t *tree, bool (*visit)(json_t *node, void *context), void *context);

/* A reference to a column; `table` may be empty. The caller owns it. */
json_t *hl_node_make_column(const char *table, const char *column);

#endif
