#include "sql/execute.h"

#include "columns/batch_stream.h"
#include "sql/lexer.h"

static hl_status next_rows(void *context, hl_batch *out, hl_error *err)
{
    const hl_sql *session = context;
    return hl_answer_next(session->answer, out, err);
}

static void release_rows(void *context)
{
    hl_sql *session = context;
    hl_session_end_query(session);
    if (session->is_abandoned)
        hl_session_free(session);
}

static hl_status drain(hl_answer *answer, hl_error *err)
{
    hl_batch rows = {0};
    hl_status status;
    do
        status = hl_answer_next(answer, &rows, err);
    while (status == HL_OK && rows.length);
    hl_column_free(&rows);
    return status;
}

static hl_status run_in_duckdb(hl_sql *session, const char *statement, struct ArrowArrayStream *out, hl_error *err)
{
    hl_status status = hl_session_start_query(session, statement, true, err);
    if (status == HL_OK && hl_answer_has_rows(session->answer)) {
        hl_stream_export(hl_answer_schema(session->answer), (hl_batch_source){session, next_rows, release_rows}, out);
        return HL_OK;
    }
    if (status == HL_OK)
        status = drain(session->answer, err);
    hl_session_end_query(session);
    return status;
}

hl_status hl_session_execute(hl_sql *session, const char *statement, struct ArrowArrayStream *out, hl_error *err)
{
    out->release = NULL;
    if (session->answer)
        return hl_fail(err, HL_BAD_OPTION, "release the last statement's rows before running the next");
    const char *end;
    const char *start = hl_statement_find(statement, &end);
    if (!start)
        return hl_fail(err, HL_BAD_INPUT, "the statement is empty");
    if (end && hl_statement_find(end, &end))
        return hl_fail(err, HL_BAD_INPUT, "give one statement at a time");
    /* DuckDB would accept it, and a ROLLBACK would then seem to undo a commit. */
    if (hl_lexeme_is_any(hl_lexeme_at(start), "BEGIN START"))
        return hl_fail(err, HL_UNSUPPORTED, "there are no transactions: each statement is a commit of its own");

    atomic_store(&session->engine->is_cancelled, false);
    char *normal = hl_statement_normalize(start);
    hl_status status = run_in_duckdb(session, normal, out, err);
    free(normal);
    return status;
}
