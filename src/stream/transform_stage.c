#include "stream/transform_stage.h"

#include "base/options.h"
#include "columns/convert.h"
#include "decode/records.h"

struct hl_transform_stage {
    hl_transform *transform;
    hl_writer *writer;
    hl_transform_input input;
    hl_transformed result;
    hl_row_keys *keys;
    HL_VEC(uint32_t) rejected; /* Decoded rows of which the writer refused a row, in order. */
    size_t rejected_rows;      /* Of the result. */
};

static hl_status adopt_passed_fields(const hl_transform *transform, const hl_writer *writer, hl_field *input,
                                     hl_error *err)
{
    hl_input_rules rules;
    hl_status status = hl_input_rules_init(hl_writer_options(writer), &rules, err);
    hl_field adopted = hl_transform_passed_fields(transform, hl_writer_schema(writer), input);
    if (status == HL_OK && rules.evolves)
        hl_input_schema_merge(&rules, input, &adopted);
    for (size_t i = 0; i < input->child_count; i++)
        if (!hl_field_child(&adopted, input->children[i].name))
            hl_field_add(&adopted, hl_field_copy(&input->children[i]));
    hl_field_free(input);
    *input = adopted;
    hl_input_rules_free(&rules);
    return status;
}

hl_status hl_transform_set_schema(hl_transform *transform, hl_writer *writer, hl_field *input, hl_error *err)
{
    const hl_options *options = hl_writer_options(writer);
    hl_status status = HL_OK;
    if (hl_writer_schema(writer) && !hl_options_get(options, "schema") && !hl_options_is(options, "format", "text"))
        status = adopt_passed_fields(transform, writer, input, err);
    if (status == HL_OK)
        status = hl_transform_bind(transform, input, hl_options_text(options, "timezone"), err);
    if (status != HL_OK)
        return status;
    status = hl_writer_set_schema(writer, hl_transform_schema(transform), err);
    if (status == HL_BAD_OPTION)
        hl_error_add_context(err, "the result of --sql");
    return status;
}

hl_transform_stage *hl_transform_stage_new(hl_transform *transform, hl_writer *writer)
{
    hl_transform_stage *stage = hl_new(hl_transform_stage);
    *stage = (hl_transform_stage){.transform = transform, .writer = writer, .keys = hl_row_keys_new()};
    return stage;
}

void hl_transform_stage_free(hl_transform_stage *stage)
{
    if (!stage)
        return;
    hl_transformed_free(&stage->result);
    hl_row_keys_free(stage->keys);
    hl_vec_free(&stage->rejected);
    free(stage);
}

static hl_status reject_row(void *context, size_t row, const char *reason, hl_error *err)
{
    hl_transform_stage *stage = context;
    uint32_t origin = stage->result.origins.items[row];
    stage->rejected_rows++;
    if (stage->rejected.count && stage->rejected.items[stage->rejected.count - 1] == origin)
        return HL_OK;
    hl_vec_push(&stage->rejected, origin);
    return stage->input.reject(stage->input.context, origin, reason, err);
}

static void drop_rows_of_rejected(hl_transform_stage *stage)
{
    hl_transformed *result = &stage->result;
    uint32_t *kept = hl_alloc(result->origins.count, sizeof *kept);
    size_t count = 0;
    for (uint32_t row = 0, next = 0; row < result->origins.count; row++) {
        uint32_t origin = result->origins.items[row];
        while (next < stage->rejected.count && stage->rejected.items[next] < origin)
            next++;
        if (next == stage->rejected.count || stage->rejected.items[next] != origin) {
            result->origins.items[count] = origin;
            kept[count++] = row;
        }
    }
    result->origins.count = count;
    hl_column_keep_rows(&result->rows, kept, count);
    free(kept);
}

static hl_status prepare_from(hl_transform_stage *stage, size_t start, hl_error *err)
{
    hl_transformed *result = &stage->result;
    const hl_field *schema = hl_transform_schema(stage->transform);
    hl_status status = hl_transform_apply(stage->transform, &stage->input, start, result, err);
    if (status == HL_OK && !hl_field_same_type(schema, hl_writer_schema(stage->writer))) {
        status = hl_column_convert(&result->rows, schema, hl_writer_schema(stage->writer), err);
        result->binding = 0;
    }
    while (status == HL_OK && result->rows.length) {
        stage->rejected.count = 0;
        status =
            hl_writer_prepare(stage->writer, &result->rows, &(hl_reject_handler){reject_row, stage}, stage->keys, err);
        if (status != HL_OK || !stage->rejected.count)
            break;
        drop_rows_of_rejected(stage);
    }
    return status;
}

hl_status hl_transform_stage_prepare(hl_transform_stage *stage, const hl_transform_input *input, hl_error *err)
{
    stage->input = *input;
    return prepare_from(stage, 0, err);
}

hl_status hl_transform_stage_add(hl_transform_stage *stage, hl_transform_counts *out, hl_error *err)
{
    hl_transformed *result = &stage->result;
    *out = (hl_transform_counts){0};
    for (;;) {
        stage->rejected.count = stage->rejected_rows = 0;
        hl_status status =
            hl_writer_add(stage->writer, &result->rows, stage->keys, &(hl_reject_handler){reject_row, stage}, err);
        if (status != HL_OK)
            return status;
        out->filtered += result->filtered;
        for (size_t i = 1; i < result->origins.count; i++)
            out->extra_rows += result->origins.items[i - 1] == result->origins.items[i];
        out->extra_rows -= stage->rejected_rows - stage->rejected.count;
        if (result->end == stage->input.rows->length)
            return HL_OK;
        status = prepare_from(stage, result->end, err);
        if (status != HL_OK)
            return status;
    }
}
