#include "sql/change_commit.h"

#include "base/options.h"
#include "services/services.h"
#include "sql/assign.h"
#include "sql/change_query.h"
#include "sql/matched_keys.h"
#include "write/writer.h"

/* The rows of the change's query, on their way to the writer. */
typedef struct transfer {
    const hl_change *change;
    hl_writer *writer;
    hl_zone *zone;
    hl_field named; /* The query's columns that are stored, under their names in the table. */
    bool *is_aside;
    hl_row_keys *keys;
    hl_matched_keys matched;
    size_t row_count;
} transfer;

static hl_status choose_operation(hl_change_kind kind, hl_options *options, hl_error *err)
{
    hl_properties_set(&options->values, "mode", NULL);
    if (kind != HL_CHANGE_INSERT)
        return hl_options_set(options, "op", kind == HL_CHANGE_DELETE ? "delete" : "update", err);
    if (hl_options_get(options, "op") && !hl_options_is(options, "op", "upsert") &&
        !hl_options_is(options, "op", "insert") && !hl_options_is(options, "op", "bulk_insert"))
        return hl_fail(err, HL_BAD_OPTION, "INSERT cannot run as the operation %s", hl_options_get(options, "op"));
    return HL_OK;
}

static hl_status check_reads_latest(const hl_options *options, hl_error *err)
{
    const hl_option_info *option;
    for (size_t i = 0; (option = hl_option_at(i)) != NULL; i++) {
        const char *value = strcmp(option->group, "query") == 0 ? hl_options_get(options, option->name) : NULL;
        if (value && (!option->default_value || strcmp(value, option->default_value) != 0))
            return hl_fail(err, HL_BAD_OPTION, "a table is changed only as it is now, so leave out %s%s",
                           strchr(option->name, '.') ? "" : "--", option->name);
    }
    return HL_OK;
}

static hl_status open_writer(hl_sql *session, const hl_table_view *view, hl_change_kind kind, unsigned manner,
                             hl_writer **out, hl_error *err)
{
    hl_options *options = hl_options_copy(session->options);
    hl_status status = check_reads_latest(options, err);
    if (status == HL_OK)
        status = choose_operation(kind, options, err);
    if (status == HL_OK)
        status = hl_writer_open_in_manner(view->storage, options, &session->runtime, manner, out, err);
    hl_options_free(options);
    if (status != HL_OK)
        return status;
    if (!hl_writer_schema(*out))
        return hl_fail(err, HL_BAD_INPUT, "%s has no columns yet; write some rows to it first", view->name);

    hl_field schema = hl_field_copy(hl_writer_schema(*out));
    status = hl_writer_set_schema(*out, &schema, err);
    hl_field_free(&schema);
    return status;
}

/* Times that are written without a zone must mean on the way in what they mean in the statement's conditions. */
static hl_status open_session_zone(hl_engine *engine, hl_zone **out, hl_error *err)
{
    hl_batch setting = {0};
    hl_status status = hl_engine_fetch(engine, "SELECT current_setting('TimeZone')", &setting, err);
    if (status == HL_OK) {
        char *name = hl_text_of_view(hl_column_view(setting.children, 0));
        status = hl_zone_open(name, out, err);
        free(name);
    }
    hl_column_free(&setting);
    return status;
}

static hl_status reject_row(void *context, size_t row, const char *reason, hl_error *err)
{
    const transfer *state = context;
    if (state->change->kind != HL_CHANGE_INSERT)
        return hl_fail(err, HL_BAD_INPUT, "%s", reason);
    return hl_fail(err, HL_BAD_INPUT, "row %zu: %s", state->row_count + row + 1, reason);
}

/* Takes the stored columns out of `given`. */
static hl_status add_rows(transfer *state, hl_batch *given, hl_error *err)
{
    hl_batch rows = hl_column_make(&state->named);
    rows.length = given->length;
    for (size_t from = 0, to = 0; from < given->child_count; from++) {
        if (state->is_aside[from])
            continue;
        hl_column_free(&rows.children[to]);
        rows.children[to++] = given->children[from];
        given->children[from] = (hl_column){0};
    }
    hl_reject_handler handler = {reject_row, state};
    hl_status status = hl_column_assign(&rows, &state->named, hl_writer_schema(state->writer), state->zone, err);
    if (status == HL_OK && state->change->kind == HL_CHANGE_INSERT) {
        status = hl_writer_prepare(state->writer, &rows, &handler, state->keys, err);
    } else if (status == HL_OK) {
        const hl_column *record_keys = &given->children[given->child_count - 2];
        const hl_column *partition_paths = record_keys + 1;
        hl_matched_keys_add(&state->matched, record_keys, partition_paths);
        status = hl_writer_prepare_located(state->writer, &rows, record_keys, partition_paths, state->keys, err);
    }
    if (status == HL_OK)
        status = hl_writer_add(state->writer, &rows, state->keys, &handler, err);
    state->row_count += given->length;
    hl_column_free(&rows);
    return status;
}

static hl_status add_answer(transfer *state, hl_answer *answer, hl_error *err)
{
    const hl_field *given = hl_answer_schema(answer);
    state->is_aside = hl_alloc(given->child_count, sizeof *state->is_aside);
    state->keys = hl_row_keys_new();
    hl_batch batch = {0};
    hl_status status = hl_change_name_columns(state->change, hl_writer_schema(state->writer), given, state->is_aside,
                                              &state->named, err);
    while (status == HL_OK && (status = hl_answer_next(answer, &batch, err)) == HL_OK && batch.length)
        status = add_rows(state, &batch, err);
    hl_column_free(&batch);
    hl_row_keys_free(state->keys);
    hl_field_free(&state->named);
    free(state->is_aside);
    return status;
}

static hl_status publish(hl_writer *writer, hl_error *err)
{
    hl_commit_summary summary;
    hl_status status = hl_writer_commit(writer, NULL, &summary, err);
    if (status != HL_OK)
        return status;
    hl_writer_end_turn(writer);
    hl_services *services = hl_services_new(writer);
    status = hl_services_finish(services, err);
    hl_services_free(services);
    if (status != HL_OK)
        hl_error_add_context(err, "the change is committed, but the upkeep after it failed");
    return status;
}

static hl_status try_change(hl_sql *session, hl_table_view *view, const hl_change *change, bool *is_retried,
                            size_t *row_count, hl_error *err)
{
    transfer state = {.change = change};
    hl_buf query = {0};
    /* The turn comes before the snapshot, so that no commit can land between what is read and what is written. */
    hl_status status = open_writer(session, view, change->kind,
                                   HL_WRITER_KEEPS_TURN | (*is_retried ? HL_WRITER_RETRY : 0), &state.writer, err);
    if (status == HL_OK)
        status = hl_change_query(change, hl_writer_schema(state.writer), &hl_writer_table(state.writer)->config, &query,
                                 err);
    if (status == HL_OK)
        status = open_session_zone(session->engine, &state.zone, err);
    /* Of inserted rows with one key, the last wins. */
    if (status == HL_OK)
        status = hl_session_start_query(session, hl_buf_text(&query), change->kind != HL_CHANGE_INSERT, err);
    if (status == HL_OK)
        status = add_answer(&state, session->answer, err);
    hl_session_end_query(session);
    if (status == HL_OK)
        status = hl_matched_keys_check(&state.matched, session, change, err);
    hl_matched_keys_free(&state.matched);
    if (status == HL_OK && state.row_count)
        status = publish(state.writer, err);
    *row_count = state.row_count;
    *is_retried = hl_writer_should_retry(state.writer, status, err);
    hl_writer_free(state.writer);
    hl_zone_free(state.zone);
    hl_buf_free(&query);
    return status;
}

hl_status hl_change_commit(hl_sql *session, hl_table_view *view, const hl_change *change, size_t *row_count,
                           hl_error *err)
{
    bool is_retried = false;
    hl_status status;
    do
        status = try_change(session, view, change, &is_retried, row_count, err);
    while (is_retried);
    return status;
}
