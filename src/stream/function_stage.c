#include "stream/function_stage.h"

#include "base/options.h"
#include "columns/batch_stream.h"
#include "stream/track.h"

typedef struct waiting_rows {
    HL_VEC(hl_batch) batches;
    size_t taken;
    size_t rows;
    size_t bytes;
} waiting_rows;

struct hl_function_stage {
    hl_writer *writer;
    size_t most_bytes;
    hl_field schema;
    waiting_rows *waiting;
    hl_options *result_options;
    hl_pipeline result; /* Converts the function's rows as if they were all the input. */
};

hl_function_stage *hl_function_stage_new(hl_writer *writer, const hl_runtime *runtime)
{
    hl_options *options = hl_options_copy(hl_writer_options(writer));
    static const char *const of_the_messages[] = {"format", "schema", "sql", "dead-letters"};
    for (size_t i = 0; i < HL_COUNT(of_the_messages); i++)
        hl_properties_set(&options->values, of_the_messages[i], NULL);
    hl_options_set_batch_function(options, NULL, NULL);

    hl_function_stage *stage = hl_new(hl_function_stage);
    *stage = (hl_function_stage){.writer = writer,
                                 .most_bytes = hl_runtime_share(runtime, HL_SHARE_PENDING) / 2,
                                 .waiting = hl_new(waiting_rows),
                                 .result_options = options,
                                 .result = {.options = options, .writer = writer}};
    return stage;
}

static void free_waiting(void *context)
{
    waiting_rows *waiting = context;
    for (size_t i = waiting->taken; i < waiting->batches.count; i++)
        hl_column_free(&waiting->batches.items[i]);
    hl_vec_free(&waiting->batches);
    free(waiting);
}

void hl_function_stage_free(hl_function_stage *stage)
{
    if (!stage)
        return;
    hl_pipeline_free(&stage->result);
    hl_options_free(stage->result_options);
    free_waiting(stage->waiting);
    hl_field_free(&stage->schema);
    free(stage);
}

void hl_function_stage_set_schema(hl_function_stage *stage, const hl_field *schema)
{
    HL_ASSERT(!stage->waiting->rows);
    hl_field_free(&stage->schema);
    stage->schema = hl_field_copy(schema);
}

void hl_function_stage_add(hl_function_stage *stage, const hl_batch *rows)
{
    if (!rows->length)
        return;
    waiting_rows *waiting = stage->waiting;
    size_t count = waiting->batches.count;
    if (!count || hl_column_bytes(&waiting->batches.items[count - 1]) > HL_MIB)
        hl_vec_push(&waiting->batches, hl_column_make(&stage->schema));
    hl_column_append_range(&waiting->batches.items[waiting->batches.count - 1], rows, 0, rows->length);
    waiting->rows += rows->length;
    waiting->bytes += hl_column_bytes(rows);
}

bool hl_function_stage_is_full(const hl_function_stage *stage)
{
    return stage->waiting->bytes > stage->most_bytes;
}

static hl_status take_batch(void *context, hl_batch *out, hl_error *err)
{
    (void)err;
    waiting_rows *waiting = context;
    if (waiting->taken < waiting->batches.count)
        *out = waiting->batches.items[waiting->taken++];
    return HL_OK;
}

/* A table that has columns keeps them, unless it may evolve. */
static hl_status settle_result_schema(hl_function_stage *stage, const hl_field *given, hl_error *err)
{
    hl_input_rules rules;
    hl_status status = hl_input_rules_init(stage->result_options, &rules, err);
    const hl_field *table_schema = hl_writer_schema(stage->writer);
    hl_field schema = table_schema ? hl_field_copy(table_schema) : (hl_field){0};
    if (status == HL_OK && (!table_schema || rules.evolves))
        hl_input_schema_merge(&rules, given, &schema);
    if (status == HL_OK)
        status = hl_pipeline_set_schema(&stage->result, &schema, false, err);
    hl_field_free(&schema);
    hl_input_rules_free(&rules);
    return status;
}

static void blame_row(const void *rows_before, size_t row, const char *reason, hl_error *err)
{
    hl_error_set(err, HL_BAD_INPUT, "row %zu: %s", *(const size_t *)rows_before + row + 1, reason);
}

static hl_status store_batch(hl_track *track, const hl_batch *rows, const hl_field *schema, size_t rows_before,
                             hl_error *err)
{
    hl_parcel parcel = {{.count = rows->length, .rows = rows, .schema = schema}, .blame = blame_row, &rows_before};
    size_t consumed = 0;
    hl_status status = hl_track_prepare(track, &parcel, err);
    if (status == HL_OK)
        status = hl_track_deliver(track, &consumed, err);
    if (status == HL_OK && consumed < rows->length) {
        blame_row(&rows_before, consumed, "a value needs a wider type than its column declares", err);
        return HL_BAD_INPUT;
    }
    return status;
}

/* Takes `result`. The columns of an empty one are not looked at, since their types are often only guessed. */
static hl_status store(hl_function_stage *stage, struct ArrowArrayStream *result, hl_error *err)
{
    hl_stream_reader reader;
    hl_batch rows = {0};
    hl_status status = hl_stream_reader_open(result, &reader, err);
    if (status == HL_OK)
        status = hl_stream_reader_next(&reader, &rows, err);
    if (status == HL_OK && rows.length)
        status = settle_result_schema(stage, &reader.schema, err);
    hl_track *track = status == HL_OK && rows.length ? hl_track_new(&stage->result) : NULL;
    while (status == HL_OK && rows.length) {
        status = store_batch(track, &rows, &reader.schema, stage->result.pending.read, err);
        if (status == HL_OK)
            status = hl_stream_reader_next(&reader, &rows, err);
    }
    hl_track_free(track);
    hl_column_free(&rows);
    hl_stream_reader_free(&reader);
    if (status != HL_OK)
        hl_error_add_context(err, "the result of the batch function");
    return status;
}

hl_status hl_function_stage_flush(hl_function_stage *stage, hl_function_counts *out, hl_error *err)
{
    *out = (hl_function_counts){.rows_in = stage->waiting->rows};
    if (!out->rows_in)
        return HL_OK;
    struct ArrowArrayStream rows;
    struct ArrowArrayStream result = {0};
    hl_stream_export(&stage->schema, (hl_batch_source){stage->waiting, take_batch, free_waiting}, &rows);
    stage->waiting = hl_new(waiting_rows);
    stage->result.pending = (hl_outcomes){0};

    const hl_options *options = hl_writer_options(stage->writer);
    hl_error_set(err, HL_BAD_INPUT, "the batch function failed");
    hl_status status = err->status = options->batch_function(options->batch_context, &rows, &result, err);
    if (status == HL_OK && result.release)
        status = store(stage, &result, err);
    if (result.release)
        result.release(&result);
    out->rows_out = stage->result.pending.read;
    out->nulled = stage->result.pending.nulled;
    return status;
}
