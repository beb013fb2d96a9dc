#include "base/options.h"
#include "decode/decode.h"
#include "decode/inference.h"
#include "decode/message_parser.h"
#include "decode/schema_text.h"

static void rename_fields(const hl_input_rules *rules, hl_field *parent)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        hl_field *child = &parent->children[i];
        hl_buf name = {0};
        hl_input_rules_column_name(rules, hl_view_of(child->name), &name);
        hl_field_rename(child, hl_buf_text(&name));
        hl_buf_free(&name);
        rename_fields(rules, child);
    }
}

/* *out stays zeroed if neither the options nor the table have a schema. */
static hl_status known_schema(const hl_options *options, const hl_input_rules *rules, const hl_field *table_schema,
                              hl_field *out, hl_error *err)
{
    const char *given = hl_options_get(options, "schema");
    if (!given) {
        *out = table_schema ? hl_field_copy(table_schema) : (hl_field){0};
        return HL_OK;
    }
    hl_status status = hl_schema_text_load(given, out, err);
    if (status == HL_OK)
        rename_fields(rules, out);
    else
        hl_error_add_context(err, "--schema");
    return status;
}

/* Replaces *schema, which is zeroed or known, by what the messages make of it. */
static hl_status infer(const hl_input_rules *rules, const hl_view *messages, size_t count, hl_field *schema,
                       hl_error *err)
{
    hl_inference *inference = hl_inference_new(rules, schema->name ? schema : NULL);
    hl_message_parser parser = {0};
    char *first_problem = NULL;
    for (size_t i = 0; i < count; i++) {
        const hl_token *record = NULL;
        const char *problem = hl_message_parse(&parser, messages[i], &record);
        if (!problem)
            hl_inference_add(inference, record);
        else if (!first_problem)
            first_problem = hl_text_copy(problem);
    }
    hl_field inferred;
    hl_status status = hl_inference_schema(inference, &inferred, err);
    if (status == HL_OK && !inferred.child_count)
        status = hl_fail(err, HL_BAD_INPUT, "cannot infer a schema: %s",
                         first_problem ? first_problem : "the input has no fields; give --schema");
    hl_inference_free(inference);
    hl_field_free(status == HL_OK ? schema : &inferred);
    if (status == HL_OK)
        *schema = inferred;
    free(first_problem);
    hl_message_parser_free(&parser);
    return status;
}

hl_status hl_input_check_options(const hl_options *options, hl_error *err)
{
    hl_input_rules rules;
    hl_field schema = {0};
    hl_status status = hl_input_rules_init(options, &rules, err);
    if (status == HL_OK)
        status = known_schema(options, &rules, NULL, &schema, err);
    hl_field_free(&schema);
    hl_input_rules_free(&rules);
    return status;
}

bool hl_input_needs_samples(const hl_options *options, const hl_field *table_schema)
{
    return !table_schema && !hl_options_get(options, "schema");
}

hl_status hl_input_schema(const hl_options *options, const hl_field *table_schema, const hl_view *samples, size_t count,
                          hl_field *out, hl_error *err)
{
    hl_input_rules rules;
    *out = (hl_field){0};
    hl_status status = hl_input_rules_init(options, &rules, err);
    if (status == HL_OK)
        status = known_schema(options, &rules, table_schema, out, err);
    if (status == HL_OK && (!out->name || rules.evolves))
        status = infer(&rules, samples, count, out, err);
    if (status != HL_OK)
        hl_field_free(out);
    hl_input_rules_free(&rules);
    return status;
}

hl_status hl_input_schema_widen(const hl_options *options, const hl_view *messages, size_t count, hl_field *schema,
                                hl_error *err)
{
    hl_input_rules rules;
    hl_status status = hl_input_rules_init(options, &rules, err);
    if (status == HL_OK)
        status = infer(&rules, messages, count, schema, err);
    hl_input_rules_free(&rules);
    return status;
}
