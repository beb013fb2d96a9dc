#include "sql/engine_internal.h"
#include "sql/from_vector.h"

struct hl_answer {
    hl_engine *engine;
    duck_prepared *prepared;
    duck_result rows;
    hl_field schema;
    hl_vector_layout layout;
    duck_chunk *chunk; /* Fetched, and read up to `chunk_position`. */
    size_t chunk_position;
    bool is_running;
    hl_error failure; /* It sticks, so that a stream that broke never looks like one that ended. */
};

static hl_status run_prepared(hl_engine *engine, duck_prepared *prepared, hl_error *err)
{
    duck_result rows = {0};
    hl_status status = HL_OK;
    if (hl_duck.execute_prepared(prepared, &rows) != DUCK_SUCCESS)
        status = hl_engine_fail(engine, hl_duck.result_error(&rows), err);
    hl_duck.destroy_result(&rows);
    return status;
}

hl_status hl_answer_prepare(hl_engine *engine, const char *statement, hl_answer **out, hl_error *err)
{
    hl_answer *answer = hl_new(hl_answer);
    answer->engine = engine;
    engine->cause.status = HL_OK;

    duck_statements *steps = NULL;
    hl_status status = HL_OK;
    uint64_t count = hl_duck.extract_statements(engine->connection, statement, &steps);
    if (count == 0) {
        const char *reason = hl_duck.extract_statements_error(steps);
        status = hl_engine_fail(engine, reason ? reason : "the statement is empty", err);
    }
    /* The parser makes several of some statements, such as PIVOT; the last gives the rows. */
    for (uint64_t i = 0; status == HL_OK && i < count; i++) {
        hl_duck.destroy_prepare(&answer->prepared);
        if (hl_duck.prepare_extracted_statement(engine->connection, steps, i, &answer->prepared) != DUCK_SUCCESS)
            status = hl_engine_fail(engine, hl_duck.prepare_error(answer->prepared), err);
        else if (i + 1 < count)
            status = run_prepared(engine, answer->prepared, err);
    }
    hl_duck.destroy_extracted(&steps);

    if (status != HL_OK) {
        hl_answer_free(answer);
        answer = NULL;
    }
    *out = answer;
    return status;
}

hl_status hl_answer_start(hl_answer *answer, hl_error *err)
{
    if (atomic_load(&answer->engine->is_cancelled))
        return hl_engine_fail(answer->engine, NULL, err);
    answer->is_running = true;
    if (hl_duck.execute_prepared_streaming(answer->prepared, &answer->rows) != DUCK_SUCCESS)
        return hl_engine_fail(answer->engine, hl_duck.result_error(&answer->rows), err);
    return hl_vector_layout_of_result(&answer->rows, &answer->layout, &answer->schema, err);
}

hl_status hl_engine_query(hl_engine *engine, const char *statement, hl_answer **out, hl_error *err)
{
    hl_status status = hl_answer_prepare(engine, statement, out, err);
    if (status == HL_OK)
        status = hl_answer_start(*out, err);
    if (status != HL_OK) {
        hl_answer_free(*out);
        *out = NULL;
    }
    return status;
}

hl_status hl_engine_fetch(hl_engine *engine, const char *statement, hl_batch *out, hl_error *err)
{
    hl_answer *answer = NULL;
    hl_status status = hl_engine_query(engine, statement, &answer, err);
    if (status == HL_OK)
        status = hl_answer_next(answer, out, err);
    HL_ASSERT(status != HL_OK || out->length > 0);
    hl_answer_free(answer);
    return status;
}

bool hl_answer_has_rows(const hl_answer *answer)
{
    return hl_duck.result_return_type(answer->rows) == DUCK_RESULT_ROWS;
}

const hl_field *hl_answer_schema(const hl_answer *answer)
{
    return &answer->schema;
}

static hl_status fetch_chunk(hl_answer *answer, hl_error *err)
{
    if (atomic_load(&answer->engine->is_cancelled))
        return hl_engine_fail(answer->engine, NULL, err);
    answer->chunk = hl_duck.fetch_chunk(answer->rows);
    answer->chunk_position = 0;
    if (answer->chunk)
        return HL_OK;
    const char *reason = hl_duck.result_error(&answer->rows);
    if (reason || atomic_load(&answer->engine->is_cancelled))
        return hl_engine_fail(answer->engine, reason, err);
    answer->is_running = false;
    return HL_OK;
}

/* Reads on in the chunk, in steps that are sized by the rows so far, so that large values make short batches. */
static hl_status read_chunk(hl_answer *answer, hl_batch *batch, hl_error *err)
{
    size_t size = hl_duck.data_chunk_get_size(answer->chunk);
    size_t count = HL_MIN(size - answer->chunk_position, HL_MIN(16 + 4 * batch->length, HL_BATCH_ROWS - batch->length));
    for (size_t i = 0; i < batch->child_count; i++) {
        hl_status status = hl_column_append_vector(&batch->children[i], &answer->layout.children[i],
                                                   hl_duck.data_chunk_get_vector(answer->chunk, i),
                                                   answer->chunk_position, count, err);
        if (status != HL_OK) {
            hl_error_add_context(err, "column %s", answer->schema.children[i].name);
            return status;
        }
    }
    batch->length += count;
    answer->chunk_position += count;
    if (answer->chunk_position == size)
        hl_duck.destroy_data_chunk(&answer->chunk);
    return HL_OK;
}

hl_status hl_answer_next(hl_answer *answer, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    *out = hl_column_make(&answer->schema);
    hl_status status = answer->failure.status;
    while (status == HL_OK && answer->is_running && out->length < HL_BATCH_ROWS &&
           hl_column_bytes(out) < HL_BATCH_BYTES)
        status = answer->chunk ? read_chunk(answer, out, &answer->failure) : fetch_chunk(answer, &answer->failure);
    if (status != HL_OK)
        *err = answer->failure;
    return status;
}

void hl_answer_free(hl_answer *answer)
{
    if (!answer)
        return;
    hl_duck.destroy_data_chunk(&answer->chunk);
    hl_duck.destroy_result(&answer->rows);
    if (answer->is_running) {
        /* Workers go on with a dropped stream, and with our scans under it, until the next statement stops them. */
        duck_result nothing = {0};
        hl_duck.interrupt(answer->engine->connection);
        (void)hl_duck.query(answer->engine->connection, "SELECT 1", &nothing);
        hl_duck.destroy_result(&nothing);
    }
    hl_duck.destroy_prepare(&answer->prepared);
    hl_vector_layout_free(&answer->layout);
    hl_field_free(&answer->schema);
    free(answer);
}
