#include "base/options.h"
#include "columns/convert.h"
#include "decode/debezium.h"
#include "decode/record_parser.h"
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

static void make_nullable(hl_field *field)
{
    field->nullable = true;
    if (field->type == HL_TYPE_MAP)
        make_nullable(&field->children[0].children[1]);
    for (size_t i = 0; field->type != HL_TYPE_MAP && i < field->child_count; i++)
        make_nullable(&field->children[i]);
}

/* Types that do not go together are left as they are: the values that do not fit will say so. */
static void merge_field(const hl_field *other, hl_field *field)
{
    if (other->type == field->type && hl_type_is_nested(field->type)) {
        for (size_t i = 0; i < other->child_count; i++) {
            ptrdiff_t index = hl_field_index(field, other->children[i].name);
            if (index >= 0) {
                merge_field(&other->children[i], &field->children[index]);
            } else if (!hl_is_meta_column_name(other->children[i].name)) {
                hl_field_add(field, hl_field_copy(&other->children[i]));
                make_nullable(&field->children[field->child_count - 1]);
            }
        }
    } else if (other->type >= HL_TYPE_INT && other->type <= HL_TYPE_DECIMAL && hl_field_is_promotable(field, other)) {
        /* A float would round the integers that are there. */
        field->type = other->type == HL_TYPE_FLOAT && field->type != HL_TYPE_FLOAT ? HL_TYPE_DOUBLE : other->type;
        field->precision = other->precision;
        field->scale = other->scale;
    }
}

void hl_input_schema_merge(const hl_input_rules *rules, const hl_field *other, hl_field *schema)
{
    hl_field renamed = hl_field_copy(other);
    rename_fields(rules, &renamed);
    if (!schema->name)
        *schema = hl_schema_make();
    merge_field(&renamed, schema);
    hl_field_free(&renamed);
}

hl_status hl_input_known_schema(const hl_options *options, const hl_input_rules *rules, const hl_field *table_schema,
                                hl_field *out, hl_error *err)
{
    const char *given = hl_options_get(options, "schema");
    if (!given) {
        const hl_field *known = table_schema ? table_schema : &rules->layout;
        *out = known->name ? hl_field_copy(known) : (hl_field){0};
        if (table_schema && rules->format == HL_FORMAT_DEBEZIUM)
            hl_debezium_complete_schema(rules, table_schema, out);
        return HL_OK;
    }
    hl_status status = hl_schema_text_load(given, out, err);
    if (status != HL_OK) {
        hl_error_add_context(err, "--schema");
        return status;
    }
    rename_fields(rules, out);
    /* Or a column that an earlier run added would have its type inferred anew. */
    if (rules->evolves && table_schema)
        merge_field(table_schema, out);
    if (rules->format == HL_FORMAT_DEBEZIUM)
        hl_debezium_complete_schema(rules, table_schema, out);
    return HL_OK;
}

hl_status hl_inference_add_records(hl_inference *inference, const hl_records *records,
                                   const hl_bad_message_handler *handler, hl_error *err)
{
    hl_record_parser parser = {.rules = hl_inference_rules(inference), .schema = hl_inference_known(inference)};
    hl_status status = hl_record_parser_begin(&parser, records, err);
    for (size_t i = 0; status == HL_OK && i < records->count; i++) {
        hl_parsed parsed;
        status = hl_record_parse(&parser, records, i, &parsed, err);
        if (status == HL_OK && parsed.problem)
            status = handler->reject(handler->context, i, parsed.problem, err);
        else if (status == HL_OK)
            hl_inference_add(inference, &parsed);
    }
    hl_record_parser_free(&parser);
    return status;
}

static hl_status keep_first_reason(void *context, size_t message, const char *reason, hl_error *err)
{
    (void)message, (void)err;
    char **first = (char **)context;
    if (!*first)
        *first = hl_text_copy(reason);
    return HL_OK;
}

/* Replaces *schema, which is zeroed or known, by what the messages make of it. */
static hl_status infer(const hl_input_rules *rules, const hl_view *messages, size_t count, hl_field *schema,
                       hl_error *err)
{
    hl_inference *inference = hl_inference_new(rules, schema->name ? schema : NULL);
    hl_records records = {.count = count, .messages = messages};
    char *first_reason = NULL;
    hl_bad_message_handler handler = {keep_first_reason, (void *)&first_reason};
    hl_field inferred = {0};
    hl_status status = hl_inference_add_records(inference, &records, &handler, err);
    if (status == HL_OK)
        status = hl_inference_schema(inference, &inferred, err);
    if (status == HL_OK && !inferred.child_count)
        status = hl_fail(err, HL_BAD_INPUT, "cannot infer a schema: %s",
                         first_reason ? first_reason : "the input has no fields; give --schema");
    hl_inference_free(inference);
    hl_field_free(status == HL_OK ? schema : &inferred);
    if (status == HL_OK)
        *schema = inferred;
    free(first_reason);
    return status;
}

hl_status hl_input_check_options(const hl_options *options, hl_error *err)
{
    static const char *const only_files[] = {"csv", "tsv", "parquet", "dead-letters"};
    for (size_t i = 0; i < HL_COUNT(only_files); i++)
        if (hl_options_is(options, "format", only_files[i]))
            return hl_fail(err, HL_BAD_OPTION,
                           "--format %s is for files; messages are json, delimited, text, avro or debezium",
                           only_files[i]);
    if (hl_options_get(options, "encoding"))
        return hl_fail(err, HL_BAD_OPTION, "--encoding is for files; messages must be in UTF-8");
    hl_input_rules rules;
    hl_field schema = {0};
    hl_status status = hl_input_rules_init(options, &rules, err);
    if (status == HL_OK)
        status = hl_input_known_schema(options, &rules, NULL, &schema, err);
    if (status == HL_OK && rules.format == HL_FORMAT_AVRO && !rules.registry && !rules.avro.root)
        status = hl_fail(err, HL_BAD_OPTION,
                         "--format avro needs the schema that messages were written with: --registry URL, or "
                         "--schema FILE.avsc for bare records");
    hl_field_free(&schema);
    hl_input_rules_free(&rules);
    return status;
}

bool hl_input_needs_samples(const hl_options *options, const hl_field *table_schema)
{
    return !table_schema && !hl_options_get(options, "schema") && !hl_options_is(options, "format", "text");
}

hl_status hl_input_schema(const hl_options *options, const hl_field *table_schema, const hl_view *samples, size_t count,
                          hl_field *out, hl_error *err)
{
    hl_input_rules rules;
    *out = (hl_field){0};
    hl_status status = hl_input_rules_init(options, &rules, err);
    if (status == HL_OK)
        status = hl_input_known_schema(options, &rules, table_schema, out, err);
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
