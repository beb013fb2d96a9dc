/* From the statement's text to a query that is ready to run. */

#include <strings.h>

#include "base/options.h"
#include "decode/rules.h"
#include "sql/lexer.h"
#include "sql/transform/lineage.h"
#include "sql/transform/lookups.h"
#include "sql/transform/source.h"
#include "sql/transform/state.h"
#include "sql/transform/trace.h"

/* What DuckDB sets aside for a join. */
#define LANE_BYTES (16 * HL_MIB)

static hl_status blame_statement(hl_status status, hl_error *err)
{
    if (status == HL_OK)
        return HL_OK;
    char *quotation = strstr(err->message, " (line "); /* Of the statement as we rewrote it. */
    if (quotation)
        *quotation = '\0';
    hl_trace_explain_failure(err);
    hl_error_add_context(err, "--sql");
    return err->status = HL_BAD_OPTION;
}

/* Appends the statement as it will run. */
static hl_status print_traced(const hl_transform *transform, hl_buf *out, hl_error *err)
{
    json_t *tree = json_deep_copy(transform->tree);
    hl_status status = hl_trace_origins(tree, &transform->input, err);
    if (status == HL_OK)
        status = hl_syntax_print(transform->engine, tree, out, err);
    json_decref(tree);
    return status;
}

static hl_status parse(hl_transform *transform, const char *text, hl_error *err)
{
    const char *end;
    const char *start = hl_statement_find(hl_text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text, &end);
    if (!start || (end && hl_statement_find(end, &end)))
        return hl_fail(err, HL_BAD_OPTION, "give one statement, such as SELECT * FROM " HL_SOURCE_NAME);
    char *statement = hl_statement_normalize(start);
    transform->tree = hl_syntax_tree(transform->engine, statement, err);
    hl_buf unused = {0};
    hl_status status = transform->tree ? print_traced(transform, &unused, err) : err->status;
    if (status == HL_OK)
        status = hl_spark_functions_define(&transform->functions, transform->engine, statement, err);
    if (status == HL_OK) {
        hl_lineage_list_made_names(transform->tree, &transform->made_names);
        status = hl_lookups_load(transform->engine, transform->tree, &transform->made_names, err);
    }
    hl_buf_free(&unused);
    free(statement);
    return blame_statement(status, err);
}

hl_status hl_transform_open(const hl_options *options, const hl_runtime *runtime, hl_transform **out, hl_error *err)
{
    *out = NULL;
    const char *text = hl_options_get(options, "sql");
    if (!text)
        return HL_OK;
    hl_transform *transform = hl_new(hl_transform);
    transform->memory_bytes = runtime->memory_bytes / 8;
    transform->keeps_event_columns = hl_options_is(options, "format", "debezium");
    transform->input = hl_schema_make();
    pthread_mutex_init(&transform->mutex, NULL);
    pthread_cond_init(&transform->lane_is_free, NULL);

    /* Without threads of its own, DuckDB does each statement's work on the thread that asks for its rows. */
    hl_status status = hl_engine_open(runtime->memory_bytes, 1, &transform->engine, err);
    if (status == HL_OK)
        status = hl_source_register(transform->engine, &transform->input, err);
    if (status == HL_OK)
        status = parse(transform, text, err);
    /* Its readers of look-up files take large buffers, but nothing else was using memory yet. */
    char *limit = hl_format("SET memory_limit = '%zuB'", transform->memory_bytes);
    if (status == HL_OK)
        status = hl_engine_run(transform->engine, limit, err);
    free(limit);
    size_t lane_count = HL_MAX(HL_MIN(runtime->threads, transform->memory_bytes / LANE_BYTES), 1);
    while (status == HL_OK && transform->free_lanes.count < lane_count) {
        hl_transform_lane lane = {0};
        if (hl_duck.connect(transform->engine->database, &lane.connection) != DUCK_SUCCESS)
            status = hl_fail(err, HL_IO, "cannot connect to DuckDB");
        hl_vec_push(&transform->free_lanes, lane);
    }
    if (status == HL_OK)
        *out = transform;
    else
        hl_transform_free(transform);
    return status;
}

static void unbind(hl_transform *transform)
{
    for (size_t i = 0; i < transform->free_lanes.count; i++)
        hl_duck.destroy_prepare(&transform->free_lanes.items[i].prepared);
    hl_field_free(&transform->input);
    hl_field_free(&transform->output);
    hl_vec_free(&transform->copied_from);
    hl_buf_free(&transform->query);
    hl_vector_layout_free(&transform->layout);
}

void hl_transform_free(hl_transform *transform)
{
    if (!transform)
        return;
    unbind(transform);
    for (size_t i = 0; i < transform->free_lanes.count; i++)
        hl_duck.disconnect(&transform->free_lanes.items[i].connection);
    hl_vec_free(&transform->free_lanes);
    hl_engine_free(transform->engine);
    hl_spark_functions_free(&transform->functions);
    json_decref(transform->tree);
    hl_names_free(&transform->made_names);
    pthread_cond_destroy(&transform->lane_is_free);
    pthread_mutex_destroy(&transform->mutex);
    free(transform);
}

static bool has_member(const hl_field *field, const char *name)
{
    bool is_found = field->type == HL_TYPE_STRUCT && hl_source_field_index(field, name) >= 0;
    for (size_t i = 0; !is_found && i < field->child_count; i++)
        is_found = has_member(&field->children[i], name);
    return is_found;
}

hl_field hl_transform_passed_fields(const hl_transform *transform, const hl_field *table_schema,
                                    const hl_field *inferred)
{
    hl_field passed = hl_schema_make();
    for (size_t i = 0; i < table_schema->child_count; i++) {
        const hl_field *column = &table_schema->children[i];
        bool is_made = hl_text_starts_with(column->name, "_kafka_") ||
                       (!hl_field_child(inferred, column->name) && has_member(inferred, column->name));
        for (size_t made = 0; !is_made && made < transform->made_names.count; made++)
            is_made = strcasecmp(transform->made_names.items[made], column->name) == 0;
        if (is_made)
            continue;
        hl_field_add(&passed, hl_field_copy(column));
        /* The statement may yet filter a null out; if not, the writer rejects it. */
        passed.children[passed.child_count - 1].nullable = true;
    }
    return passed;
}

/* The names of a result as DuckDB gives them, before repeated ones are told apart. */
static hl_status check_names(duck_result *result, hl_error *err)
{
    for (size_t i = 0, count = hl_duck.column_count(result); i < count; i++) {
        const char *name = hl_duck.column_name(result, i);
        for (size_t earlier = 0; earlier < i; earlier++) {
            const char *other = hl_duck.column_name(result, earlier);
            if (hl_text_starts_with(name, HL_ORIGIN_COLUMN) && hl_text_starts_with(other, HL_ORIGIN_COLUMN))
                return hl_fail(err, HL_BAD_OPTION, "COLUMNS matches hidden columns; narrow it, or write COLUMNS(*)");
            if (strcasecmp(name, other) == 0)
                return hl_fail(err, HL_BAD_OPTION,
                               "the result has two columns called %s; rename one, or write * EXCLUDE (%s) or "
                               "* REPLACE (... AS %s)",
                               name, name, name);
        }
    }
    return HL_OK;
}

/* Runs the query on no rows. Both outputs are the caller's to free, on failure too. */
static hl_status describe(hl_engine *engine, const char *query, hl_vector_layout *layout, hl_field *schema,
                          hl_error *err)
{
    duck_result result = {0};
    hl_source_lend(NULL, 0, 0);
    hl_status status = hl_duck.query(engine->connection, query, &result) == DUCK_SUCCESS
                           ? check_names(&result, err)
                           : hl_engine_fail(engine, hl_duck.result_error(&result), err);
    if (status == HL_OK)
        status = hl_vector_layout_of_result(&result, layout, schema, err);
    hl_duck.destroy_result(&result);
    return status;
}

static hl_status add_output(hl_transform *transform, const hl_field *column, hl_error *err)
{
    ptrdiff_t copied = hl_lineage_copied_field(transform->tree, &transform->input, column->name);
    if (copied >= 0 && !hl_field_same_type(column, &transform->input.children[copied]))
        copied = -1;
    hl_field_add(&transform->output, hl_field_copy(column));
    hl_vec_push(&transform->copied_from, copied);
    if (copied >= 0)
        return HL_OK;
    hl_sql_quote_name(column->name, &transform->query);
    hl_buf_append_text(&transform->query, ", ");

    hl_buf allowed = {0};
    hl_respell_name(hl_view_of(column->name), &allowed);
    bool is_allowed = strcmp(hl_buf_text(&allowed), column->name) == 0;
    hl_buf_free(&allowed);
    if (is_allowed || hl_field_child(&transform->input, column->name))
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION, "give the column %s a name of letters, digits and _ with AS", column->name);
}

/* Without these, a change event that deletes would be stored as a row, and events would lose their order. */
static void keep_event_columns(hl_transform *transform)
{
    for (size_t i = 0; i < transform->input.child_count; i++) {
        const hl_field *field = &transform->input.children[i];
        if ((strcmp(field->name, "_hoodie_is_deleted") == 0 || hl_text_starts_with(field->name, "_event_")) &&
            hl_source_field_index(&transform->output, field->name) < 0) {
            hl_field_add(&transform->output, hl_field_copy(field));
            hl_vec_push(&transform->copied_from, (ptrdiff_t)i);
        }
    }
}

static hl_status plan(hl_transform *transform, hl_error *err)
{
    hl_buf traced = {0};
    hl_vector_layout layout = {0};
    hl_field result = {0};
    hl_status status = print_traced(transform, &traced, err);
    if (status == HL_OK)
        status = describe(transform->engine, hl_buf_text(&traced), &layout, &result, err);

    hl_buf_append_text(&transform->query, "SELECT ");
    for (size_t i = 0; status == HL_OK && i < result.child_count; i++)
        if (strcmp(result.children[i].name, HL_ORIGIN_COLUMN) != 0)
            status = add_output(transform, &result.children[i], err);
    hl_buf_printf(&transform->query, HL_ORIGIN_COLUMN " FROM (%s)", hl_buf_text(&traced));
    if (transform->keeps_event_columns)
        keep_event_columns(transform);

    hl_field_free(&result);
    if (status == HL_OK)
        status = describe(transform->engine, hl_buf_text(&transform->query), &transform->layout, &result, err);
    hl_field_free(&result);
    hl_vector_layout_free(&layout);
    hl_buf_free(&traced);
    return status;
}

hl_status hl_transform_bind(hl_transform *transform, const hl_field *input, const char *timezone, hl_error *err)
{
    unbind(transform);
    transform->binding++;
    transform->input = hl_field_copy(input);
    transform->output = hl_schema_make();
    hl_status status = hl_engine_set_timezone(transform->engine, timezone, err);
    if (status != HL_OK)
        return status;
    status = plan(transform, err);
    if (status != HL_OK && strstr(err->message, "not found in FROM clause")) {
        /* DuckDB's own suggestions include the hidden columns, and leave out all but a few of the others. */
        hl_buf message = {0};
        const char *suggestions = strchrnul(err->message, '!');
        hl_buf_printf(&message, "%.*s; " HL_SOURCE_NAME " has: ", (int)(suggestions - err->message), err->message);
        hl_schema_print_names(input, &message);
        hl_error_set(err, status, "%s", hl_buf_text(&message));
        hl_buf_free(&message);
    }
    return blame_statement(status, err);
}

const hl_field *hl_transform_schema(const hl_transform *transform)
{
    return &transform->output;
}
