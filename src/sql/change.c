#include "sql/change.h"

#include "sql/lexer.h"

#define QUERY_KEYWORDS "SELECT VALUES FROM WITH TABLE ("

static hl_view between(const char *start, const char *end)
{
    return hl_view_at(start, (size_t)(end - start));
}

/* Moves on if it is at this keyword or symbol. */
static bool accept(hl_lexeme *at, const char *text)
{
    bool is_there = hl_lexeme_is(*at, text);
    if (is_there)
        *at = hl_lexeme_after(*at);
    return is_there;
}

static char *take_name(hl_lexeme *at)
{
    char *name = hl_lexeme_name(*at);
    if (name)
        *at = hl_lexeme_after(*at);
    return name;
}

/* A WITH clause ends at the first keyword after a bracket that starts a statement. */
static hl_lexeme past_with_clause(hl_lexeme at)
{
    bool follows_bracket = false;
    while (at.kind != HL_LEXEME_END &&
           !(follows_bracket && hl_lexeme_is_any(at, "DELETE UPDATE INSERT SELECT FROM VALUES MERGE"))) {
        follows_bracket = hl_lexeme_is(at, "(");
        at = hl_lexeme_skip(at);
    }
    return at;
}

bool hl_change_recognize(const char *statement, hl_change *out)
{
    hl_lexeme at = hl_lexeme_at(statement);
    if (hl_lexeme_is(at, "WITH"))
        at = past_with_clause(at);
    *out = (hl_change){.with = between(statement, at.text.data)};
    if (accept(&at, "UPDATE")) {
        out->kind = HL_CHANGE_UPDATE;
    } else if (accept(&at, "DELETE")) {
        if (!accept(&at, "FROM"))
            return false;
    } else if (accept(&at, "INSERT") && accept(&at, "INTO")) {
        out->kind = HL_CHANGE_INSERT;
    } else {
        return false;
    }
    out->table = take_name(&at);
    out->clauses = at.text.data;
    return out->table && !hl_lexeme_is(at, ".");
}

static hl_status expected(const char *what, hl_lexeme found, hl_error *err)
{
    if (hl_lexeme_is_any(found, "USING FROM"))
        return hl_fail(err, HL_UNSUPPORTED, "%.*s cannot be used to change a Hudi table; use a subquery instead",
                       HL_VIEW_ARGS(found.text));
    if (hl_lexeme_is(found, "RETURNING"))
        return hl_fail(err, HL_UNSUPPORTED, "RETURNING cannot be used on a Hudi table");
    if (hl_lexeme_is(found, "ON"))
        return hl_fail(err, HL_UNSUPPORTED, "ON CONFLICT cannot be used on a Hudi table, where INSERT is an upsert");
    if (found.kind == HL_LEXEME_END)
        return hl_fail(err, HL_BAD_INPUT, "syntax error: expected %s, but the statement ends", what);
    return hl_fail(err, HL_BAD_INPUT, "syntax error: expected %s, but found %.*s", what, HL_VIEW_ARGS(found.text));
}

/* Takes all up to the end, a stray bracket, or one of `stops` outside brackets. */
static hl_view take_until(hl_lexeme *at, const char *stops)
{
    const char *start = at->text.data;
    while (at->kind != HL_LEXEME_END && !hl_lexeme_is_any(*at, ") ] }") && !hl_lexeme_is_any(*at, stops) &&
           !(hl_lexeme_is(*at, "ON") && hl_lexeme_is(hl_lexeme_after(*at), "CONFLICT"))) {
        if (accept(at, "DISTINCT"))
            (void)accept(at, "FROM"); /* As in IS DISTINCT FROM, which starts no clause. */
        else
            *at = hl_lexeme_skip(*at);
    }
    return between(start, at->text.data);
}

static hl_status take_column(hl_lexeme *at, hl_change *change, hl_error *err)
{
    char *name = take_name(at);
    if (!name)
        return expected("a column's name", *at, err);
    hl_vec_push(&change->columns, name);
    if (hl_lexeme_is(*at, "."))
        return hl_fail(err, HL_UNSUPPORTED,
                       "name a whole column, without a dot after %s; struct_update changes part of one", name);
    return HL_OK;
}

static hl_status parse_assignments(hl_lexeme *at, hl_change *change, hl_error *err)
{
    if (!accept(at, "SET"))
        return expected("SET", *at, err);
    do {
        hl_status status = take_column(at, change, err);
        if (status != HL_OK)
            return status;
        if (!accept(at, "="))
            return expected("=", *at, err);
        hl_view value = take_until(at, ", WHERE FROM RETURNING");
        if (!value.size)
            return expected("a value", *at, err);
        hl_vec_push(&change->values, value);
    } while (accept(at, ","));
    return HL_OK;
}

static hl_status parse_search(hl_lexeme *at, hl_change *change, hl_error *err)
{
    bool has_alias = accept(at, "AS") || ((at->kind == HL_LEXEME_WORD || at->kind == HL_LEXEME_NAME) &&
                                          !hl_lexeme_is_any(*at, "WHERE SET USING RETURNING"));
    if (has_alias) {
        if (at->kind != HL_LEXEME_WORD && at->kind != HL_LEXEME_NAME)
            return expected("an alias", *at, err);
        change->alias = at->text;
        *at = hl_lexeme_after(*at);
    }
    hl_status status = change->kind == HL_CHANGE_UPDATE ? parse_assignments(at, change, err) : HL_OK;
    change->has_condition = status == HL_OK && accept(at, "WHERE");
    if (change->has_condition)
        change->condition = take_until(at, "RETURNING");
    if (change->has_condition && !change->condition.size)
        return expected("a condition", *at, err);
    return status;
}

static hl_status parse_insert(hl_lexeme *at, hl_change *change, hl_error *err)
{
    if (accept(at, "BY")) {
        change->is_by_name = accept(at, "NAME");
        if (!change->is_by_name && !accept(at, "POSITION"))
            return expected("NAME or POSITION", *at, err);
    }
    if (!change->is_by_name && !hl_lexeme_is_any(hl_lexeme_after(*at), QUERY_KEYWORDS) && accept(at, "(")) {
        do {
            hl_status status = take_column(at, change, err);
            if (status != HL_OK)
                return status;
        } while (accept(at, ","));
        if (!accept(at, ")"))
            return expected("a closing bracket", *at, err);
    }
    if (!hl_lexeme_is_any(*at, QUERY_KEYWORDS))
        return expected("SELECT or VALUES", *at, err);
    change->source = take_until(at, "RETURNING");
    return HL_OK;
}

hl_status hl_change_parse(hl_change *change, hl_error *err)
{
    hl_lexeme at = hl_lexeme_at(change->clauses);
    hl_status status =
        change->kind == HL_CHANGE_INSERT ? parse_insert(&at, change, err) : parse_search(&at, change, err);
    if (status == HL_OK && at.kind != HL_LEXEME_END)
        return expected(change->source.size || change->has_condition ? "the end" : "WHERE or the end", at, err);
    return status;
}

void hl_change_free(hl_change *change)
{
    free(change->table);
    hl_names_free(&change->columns);
    hl_vec_free(&change->values);
    *change = (hl_change){0};
}
