#include "sql/session.h"

#include <strings.h>

#include "base/options.h"
#include "sql/file_view.h"
#include "sql/lexer.h"

hl_status hl_session_open(const hl_options *options, hl_sql **out, hl_error *err)
{
    hl_sql *session = hl_new(hl_sql);
    session->options = hl_options_copy(options);
    session->functions.are_temporary = true;
    session->is_unaltered = true;
    session->keeps_order = true;
    hl_runtime_init(&session->runtime, options);
    hl_status status = hl_engine_open(hl_runtime_share(&session->runtime, HL_SHARE_SQL), session->runtime.threads,
                                      &session->engine, err);
    if (status == HL_OK && hl_options_get(options, "timezone"))
        status = hl_engine_set_timezone(session->engine, hl_options_get(options, "timezone"), err);
    if (status != HL_OK) {
        hl_session_free(session);
        session = NULL;
    }
    *out = session;
    return status;
}

void hl_session_free(hl_sql *session)
{
    if (session->answer) {
        session->is_abandoned = true;
        return;
    }
    hl_engine_free(session->engine);
    hl_spark_functions_free(&session->functions);
    for (size_t i = 0; i < session->tables.count; i++)
        hl_table_view_free(session->tables.items[i]);
    hl_vec_free(&session->tables);
    hl_names_free(&session->names);
    hl_runtime_free(&session->runtime);
    hl_options_free(session->options);
    free(session);
}

static hl_status check_name(const hl_sql *session, const char *name, const char *location, hl_error *err)
{
    if (!*name)
        return hl_fail(err, HL_BAD_OPTION, "%s needs a name: give it as NAME=%s", location, location);
    for (size_t i = 0; i < session->names.count; i++)
        if (strcasecmp(session->names.items[i], name) == 0)
            return hl_fail(err, HL_BAD_OPTION, "two tables are called %s: give one of them as NAME=TABLE", name);
    return HL_OK;
}

static hl_status attach_file(hl_sql *session, const char *given_name, const char *path, hl_error *err)
{
    char *name = given_name ? hl_text_copy(given_name) : hl_file_stem(path);
    hl_status status = check_name(session, name, path, err);
    if (status == HL_OK)
        status = hl_file_view_register(session->engine, name, path, err);
    if (status == HL_OK)
        hl_names_add(&session->names, name);
    free(name);
    return status;
}

static hl_status attach_table(hl_sql *session, const char *name, const char *location, hl_error *err)
{
    hl_storage *storage = NULL;
    hl_status status = hl_storage_open(location, session->options, &storage, err);
    if (status != HL_OK)
        return status;
    if (!name) {
        const char *slash = strrchr(storage->location, '/');
        name = slash ? slash + 1 : storage->location;
    }
    hl_table_view *view = hl_table_view_new(session->engine, name, storage, session->options, &session->runtime);
    hl_vec_push(&session->tables, view);
    status = check_name(session, name, storage->location, err);
    if (status == HL_OK)
        status = hl_table_view_register(view, session->tables.count, err);
    if (status == HL_OK)
        hl_names_add(&session->names, name);
    else
        view->name[0] = '\0'; /* No statement can name it, but DuckDB may still hold its function. */
    return status;
}

hl_status hl_session_attach(hl_sql *session, const char *name, const char *location, hl_error *err)
{
    if (session->answer)
        return hl_fail(err, HL_BAD_OPTION, "release the last statement's rows before attaching a table");
    atomic_store(&session->engine->is_cancelled, false);
    return hl_location_is_file(location) ? attach_file(session, name, location, err)
                                         : attach_table(session, name, location, err);
}

hl_table_view *hl_session_table(const hl_sql *session, const char *name)
{
    for (size_t i = 0; *name && i < session->tables.count; i++)
        if (strcasecmp(session->tables.items[i]->name, name) == 0)
            return session->tables.items[i];
    return NULL;
}

static bool has_keyword(const char *statement, const char *keyword)
{
    hl_lexeme lexeme = hl_lexeme_at(statement);
    while (lexeme.kind != HL_LEXEME_END && !hl_lexeme_is(lexeme, keyword))
        lexeme = hl_lexeme_after(lexeme);
    return lexeme.kind != HL_LEXEME_END;
}

/* Its first lexeme, past EXPLAIN and ANALYZE. */
static hl_lexeme start_of_work(const char *statement)
{
    hl_lexeme lexeme = hl_lexeme_at(statement);
    while (hl_lexeme_is_any(lexeme, "EXPLAIN ANALYZE ANALYSE"))
        lexeme = hl_lexeme_after(lexeme);
    return lexeme;
}

/* The query itself, or the one in `COPY (query) TO`. The caller owns the answer. */
static char *query_within(hl_lexeme start)
{
    hl_lexeme bracket = hl_lexeme_after(start);
    if (!hl_lexeme_is(start, "COPY") || !hl_lexeme_is(bracket, "("))
        return hl_text_copy(start.text.data);
    return hl_text_of_view(
        hl_view_at(bracket.text.data, (size_t)(hl_lexeme_skip(bracket).text.data - bracket.text.data)));
}

static hl_status give_hints(hl_sql *session, const char *statement, hl_error *err)
{
    hl_lexeme start = start_of_work(statement);
    if (!hl_lexeme_is_any(start, "SELECT FROM WITH ( VALUES TABLE DESCRIBE DESC SHOW SUMMARIZE PIVOT UNPIVOT COPY"))
        session->is_unaltered = false;
    if (!session->is_unaltered || !session->tables.count || !has_keyword(statement, "WHERE"))
        return HL_OK;

    char *query = query_within(start);
    hl_error ignored; /* Running the statement will report it. */
    json_t *tree = hl_syntax_tree(session->engine, query, &ignored);
    hl_status status = HL_OK;
    for (size_t i = 0; tree && status == HL_OK && i < session->tables.count; i++) {
        hl_table_view *view = session->tables.items[i];
        hl_table_filter filter;
        if (!hl_table_filter_find(tree, view->name, &filter))
            continue;
        const hl_snapshot *snapshot = NULL;
        status = hl_table_view_snapshot(view, &snapshot, err);
        if (status == HL_OK)
            hl_hints_from_filter(session->engine, &filter, hl_snapshot_schema(snapshot), &view->hints);
    }
    json_decref(tree);
    free(query);
    return status;
}

static hl_status keep_order(hl_sql *session, bool keeps_order, hl_error *err)
{
    if (session->keeps_order == keeps_order)
        return HL_OK;
    hl_status status = hl_engine_run(
        session->engine, keeps_order ? "SET preserve_insertion_order = true" : "SET preserve_insertion_order = false",
        err);
    if (status == HL_OK)
        session->keeps_order = keeps_order;
    return status;
}

static bool reads_a_table(const hl_sql *session)
{
    for (size_t i = 0; i < session->tables.count; i++)
        if (session->tables.items[i]->snapshot)
            return true;
    return false;
}

hl_status hl_session_start_query(hl_sql *session, const char *statement, bool may_reorder, hl_error *err)
{
    hl_status status = keep_order(session, true, err);
    if (status == HL_OK)
        status = hl_spark_functions_define(&session->functions, session->engine, statement, err);
    if (status == HL_OK)
        status = give_hints(session, statement, err);
    if (status == HL_OK)
        status = hl_answer_prepare(session->engine, statement, &session->answer, err);
    /* To keep the order of a function's rows DuckDB runs it on one thread, and it decides that only now. */
    if (status == HL_OK && may_reorder && reads_a_table(session))
        status = keep_order(session, false, err);
    return status == HL_OK ? hl_answer_start(session->answer, err) : status;
}

void hl_session_end_query(hl_sql *session)
{
    hl_answer_free(session->answer);
    session->answer = NULL;
    for (size_t i = 0; i < session->tables.count; i++)
        hl_table_view_end_statement(session->tables.items[i]);
}
