#include "stream/pipeline.h"

#include "base/options.h"
#include "stream/transform_stage.h"

hl_status hl_pipeline_open(const hl_options *options, const hl_runtime *runtime, const char *table_location,
                           hl_pipeline *out, hl_error *err)
{
    *out = (hl_pipeline){.options = options,
                         .runtime = runtime,
                         .outlasts_bad_messages = hl_options_get(options, "dead-letters") != NULL,
                         .dead_limit.max_share = hl_options_fraction(options, "max-dead-share")};
    hl_status status = table_location ? hl_dead_folder_open(options, table_location, &out->dead_folder, err) : HL_OK;
    return status == HL_OK ? hl_transform_open(options, runtime, &out->transform, err) : status;
}

static hl_status bind_tombstones(hl_pipeline *pipeline, hl_error *err)
{
    hl_tombstones_free(pipeline->tombstones);
    pipeline->tombstones = NULL;
    bool can_delete = pipeline->writer && hl_writer_schema(pipeline->writer);
    return can_delete && hl_options_is(pipeline->options, "tombstones", "delete")
               ? hl_tombstones_new(pipeline->writer, &pipeline->tombstones, err)
               : HL_OK;
}

hl_status hl_pipeline_attach(hl_pipeline *pipeline, hl_writer *writer, hl_error *err)
{
    pipeline->writer = writer;
    pipeline->options = hl_writer_options(writer);
    if (pipeline->options->batch_function && hl_options_is(pipeline->options, "tombstones", "delete"))
        return hl_fail(err, HL_BAD_OPTION, "--tombstones delete cannot go with a batch function, which sees only rows");
    if (pipeline->options->batch_function)
        pipeline->function = hl_function_stage_new(writer, pipeline->runtime);
    /* With `--sql`, tombstones may come before the values that the input's schema is inferred from. */
    return bind_tombstones(pipeline, err);
}

const hl_field *hl_pipeline_table_schema(const hl_pipeline *pipeline)
{
    return hl_pipeline_is_direct(pipeline) && !pipeline->transform ? hl_writer_schema(pipeline->writer) : NULL;
}

static hl_status announce_schema(hl_pipeline *pipeline, hl_error *err)
{
    hl_transform *transform = pipeline->transform;
    if (hl_pipeline_is_direct(pipeline))
        return transform ? hl_transform_set_schema(transform, pipeline->writer, &pipeline->schema, err)
                         : hl_writer_set_schema(pipeline->writer, &pipeline->schema, err);
    const char *timezone = hl_options_text(pipeline->options, "timezone");
    hl_status status = transform ? hl_transform_bind(transform, &pipeline->schema, timezone, err) : HL_OK;
    if (status == HL_OK && pipeline->function)
        hl_function_stage_set_schema(pipeline->function,
                                     transform ? hl_transform_schema(transform) : &pipeline->schema);
    if (status == HL_OK && pipeline->console)
        status = hl_console_set_schema(pipeline->console, &pipeline->schema,
                                       transform ? hl_transform_schema(transform) : NULL, err);
    return status;
}

static void replace_schema(hl_pipeline *pipeline, const hl_field *schema)
{
    hl_field_free(&pipeline->schema);
    pipeline->schema = hl_field_copy(schema);
}

hl_status hl_pipeline_set_schema(hl_pipeline *pipeline, const hl_field *schema, bool fills_table, hl_error *err)
{
    hl_decoder_free(pipeline->decoder);
    pipeline->decoder = NULL;
    replace_schema(pipeline, schema);
    hl_status status = announce_schema(pipeline, err);
    if (status == HL_OK && fills_table && hl_pipeline_table_schema(pipeline))
        replace_schema(pipeline, hl_pipeline_table_schema(pipeline));
    if (status == HL_OK)
        status = bind_tombstones(pipeline, err);
    return status == HL_OK ? hl_decoder_new(pipeline->options, &pipeline->schema, &pipeline->decoder, err) : status;
}

hl_status hl_pipeline_start(hl_pipeline *pipeline, hl_error *err)
{
    return pipeline->dead_folder ? hl_dead_folder_start(pipeline->dead_folder, pipeline->writer, err) : HL_OK;
}

int64_t hl_pipeline_charge(hl_pipeline *pipeline, hl_stage stage, int64_t start_us)
{
    int64_t now_us = hl_monotonic_us();
    pipeline->stage_us[stage] += now_us - start_us;
    return now_us;
}

bool hl_pipeline_has_pending_rows(const hl_pipeline *pipeline)
{
    const hl_outcomes *pending = &pipeline->pending;
    return pending->read + pending->extra_rows > pending->filtered + pending->tombstones + pending->dead;
}

bool hl_pipeline_is_full(const hl_pipeline *pipeline)
{
    if (pipeline->function)
        return hl_function_stage_is_full(pipeline->function);
    return pipeline->writer ? hl_writer_is_full(pipeline->writer) : hl_console_is_full(pipeline->console);
}

hl_status hl_pipeline_flush(hl_pipeline *pipeline, hl_error *err)
{
    hl_function_counts counts = {0};
    hl_status status = pipeline->function ? hl_function_stage_flush(pipeline->function, &counts, err) : HL_OK;
    size_t common = HL_MIN(counts.rows_in, counts.rows_out);
    pipeline->pending.filtered += counts.rows_in - common;
    pipeline->pending.extra_rows += counts.rows_out - common;
    pipeline->pending.nulled += counts.nulled;
    return status;
}

hl_status hl_pipeline_seal(hl_pipeline *pipeline, hl_properties *extra, hl_error *err)
{
    hl_status status = hl_pipeline_flush(pipeline, err);
    pipeline->sealed = pipeline->pending;
    pipeline->pending = (hl_outcomes){0};
    if (status == HL_OK)
        status = hl_dead_limit_check(&pipeline->dead_limit, true, err);
    if (status == HL_OK && pipeline->dead_folder)
        status = hl_dead_folder_seal(pipeline->dead_folder, extra, err);
    return status == HL_OK && pipeline->writer ? hl_writer_seal(pipeline->writer, extra, err) : status;
}

static bool has_letters_to_publish(const hl_pipeline *pipeline)
{
    return pipeline->dead_folder && hl_dead_folder_awaits_commit(pipeline->dead_folder);
}

bool hl_pipeline_can_run_ahead(const hl_pipeline *pipeline)
{
    return pipeline->writer && !has_letters_to_publish(pipeline) && !hl_writer_can_complete_at_once(pipeline->writer);
}

hl_status hl_pipeline_complete(hl_pipeline *pipeline, hl_commit_summary *out, hl_error *err)
{
    *out = (hl_commit_summary){0};
    pipeline->sealed = (hl_outcomes){0};
    if (!pipeline->writer)
        return hl_console_print(pipeline->console, &out->applied, err);
    hl_status status = hl_writer_complete(pipeline->writer, out, err);
    return status == HL_OK && has_letters_to_publish(pipeline)
               ? hl_dead_folder_publish(pipeline->dead_folder, pipeline->writer, &out->instant, err)
               : status;
}

void hl_pipeline_free(hl_pipeline *pipeline)
{
    hl_function_stage_free(pipeline->function);
    hl_dead_folder_free(pipeline->dead_folder);
    hl_tombstones_free(pipeline->tombstones);
    hl_decoder_free(pipeline->decoder);
    hl_field_free(&pipeline->schema);
    hl_transform_free(pipeline->transform);
    *pipeline = (hl_pipeline){0};
}
