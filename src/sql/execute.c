#include "sql/execute.h"

#include "columns/batch_stream.h"
#include "columns/result.h"
#include "sql/change_commit.h"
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

/* A plan comes as one drawing, which is unreadable in a cell. */
static hl_status export_plan(hl_answer *answer, struct ArrowArrayStream *out, hl_error *err)
{
    hl_batch plans = {0};
    hl_status status = hl_answer_next(answer, &plans, err);
    hl_result lines = hl_result_make(&(hl_result_column){"plan", HL_TYPE_STRING}, 1);
    for (size_t row = 0; status == HL_OK && row < plans.length; row++) {
        char *drawing = hl_text_of_view(hl_column_view(&plans.children[plans.child_count - 1], row));
        for (char *rest, *line = strtok_r(drawing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            hl_result_add_text(&lines, line);
        free(drawing);
    }
    if (status == HL_OK)
        hl_result_export(&lines, out);
    hl_result_free(&lines);
    hl_column_free(&plans);
    return status;
}

static hl_status run_in_duckdb(hl_sql *session, const char *statement, struct ArrowArrayStream *out, hl_error *err)
{
    hl_status status = hl_session_start_query(session, statement, true, err);
    bool is_plan = hl_lexeme_is(hl_lexeme_at(statement), "EXPLAIN");
    if (status == HL_OK && !is_plan && hl_answer_has_rows(session->answer)) {
        hl_stream_export(hl_answer_schema(session->answer), (hl_batch_source){session, next_rows, release_rows}, out);
        return HL_OK;
    }
    if (status == HL_OK)
        status = is_plan ? export_plan(session->answer, out, err) : drain(session->answer, err);
    hl_session_end_query(session);
    return status;
}

static hl_status run_change(hl_sql *session, hl_table_view *view, hl_change *change, struct ArrowArrayStream *out,
                            hl_error *err)
{
    static const hl_result_column counts[] = {
        [HL_CHANGE_DELETE] = {"deleted", HL_TYPE_LONG},
        [HL_CHANGE_UPDATE] = {"updated", HL_TYPE_LONG},
        [HL_CHANGE_INSERT] = {"inserted", HL_TYPE_LONG},
    };
    size_t row_count = 0;
    hl_status status = hl_change_parse(change, err);
    if (status == HL_OK)
        status = hl_change_commit(session, view, change, &row_count, err);
    if (status != HL_OK)
        return status;
    hl_result result = hl_result_make(&counts[change->kind], 1);
    hl_result_add_long(&result, (int64_t)row_count);
    hl_result_export(&result, out);
    return HL_OK;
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
    hl_change change;
    hl_table_view *target = hl_change_recognize(normal, &change) ? hl_session_table(session, change.table) : NULL;
    hl_status status =
        target ? run_change(session, target, &change, out, err) : run_in_duckdb(session, normal, out, err);
    hl_change_free(&change);
    free(normal);
    return status;
}
