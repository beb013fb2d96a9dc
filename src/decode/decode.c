#include "decode/decode.h"

#include <stdatomic.h>

#include "decode/json_shape.h"
#include "decode/record_parser.h"
#include "decode/row_builder.h"
#include "decode/utf8.h"

/* What a decoder and its clones have in common. */
typedef struct shared {
    atomic_size_t users;
    hl_input_rules rules;
    hl_field schema;
    hl_notices notices;
} shared;

struct hl_decoder {
    shared *shared;
    hl_record_parser parser;
    hl_row_builder *builder;
    hl_json_shape *shape; /* NULL for other formats. */
    hl_buf deletes;
};

static hl_decoder *decoder_of(shared *common)
{
    hl_decoder *decoder = hl_new(hl_decoder);
    common->users++;
    decoder->shared = common;
    decoder->parser = (hl_record_parser){.rules = &common->rules, .schema = &common->schema};
    decoder->builder = hl_row_builder_new(&common->rules, &common->schema, &common->notices);
    if (common->rules.format == HL_FORMAT_JSON && !common->rules.reads_kafka_keys)
        decoder->shape = hl_json_shape_new(&common->schema, decoder->builder);
    return decoder;
}

static hl_status make_decoder(const hl_options *options, const hl_field *schema, bool is_for_keys, hl_decoder **out,
                              hl_error *err)
{
    shared *common = hl_new(shared);
    hl_status status = hl_input_rules_init(options, &common->rules, err);
    if (is_for_keys) {
        common->rules.reads_kafka_keys = common->rules.reads_only_keys = true;
        common->rules.evolves = false;
        hl_names_free(&common->rules.partition_paths);
    }
    common->schema = hl_field_copy(schema);
    hl_notices_init(&common->notices);
    *out = decoder_of(common);
    if (status != HL_OK) {
        hl_decoder_free(*out);
        *out = NULL;
    }
    return status;
}

hl_status hl_decoder_new(const hl_options *options, const hl_field *schema, hl_decoder **out, hl_error *err)
{
    return make_decoder(options, schema, false, out, err);
}

hl_status hl_key_decoder_new(const hl_options *options, const hl_field *schema, hl_decoder **out, hl_error *err)
{
    return make_decoder(options, schema, true, out, err);
}

hl_decoder *hl_decoder_clone(const hl_decoder *decoder)
{
    return decoder_of(decoder->shared);
}

void hl_decoder_free(hl_decoder *decoder)
{
    if (!decoder)
        return;
    shared *common = decoder->shared;
    hl_json_shape_free(decoder->shape);
    hl_row_builder_free(decoder->builder);
    hl_record_parser_free(&decoder->parser);
    hl_buf_free(&decoder->deletes);
    free(decoder);
    if (--common->users)
        return;
    hl_notices_free(&common->notices);
    hl_field_free(&common->schema);
    hl_input_rules_free(&common->rules);
    free(common);
}

/* Asks the inference itself, so that a caller who widens the schema is sure to get past this record. */
static bool would_widen(const shared *common, const hl_parsed *parsed)
{
    hl_inference *inference = hl_inference_new(&common->rules, &common->schema);
    hl_inference_add(inference, parsed);
    hl_field wider;
    hl_error too_wide; /* The caller hears of it from hl_input_schema_widen. */
    bool differs =
        hl_inference_schema(inference, &wider, &too_wide) != HL_OK || !hl_field_same_type(&wider, &common->schema);
    hl_field_free(&wider);
    hl_inference_free(inference);
    return differs;
}

/* Whether the values of a typed file, whose types are the schema's, need no look at each one. */
static bool is_clean(const hl_column *column, const hl_field *field)
{
    if ((column->null_count && !field->nullable) ||
        (field->type == HL_TYPE_STRING && !hl_is_utf8(hl_buf_view(&column->values))))
        return false;
    for (size_t i = 0; i < field->child_count; i++)
        if (!is_clean(&column->children[i], &field->children[i]))
            return false;
    return true;
}

static bool copy_rows(const hl_field *schema, const hl_records *records, hl_batch *rows, uint32_t *origins)
{
    if (!records->rows || records->are_cells || !hl_field_same_type(records->schema, schema) ||
        !is_clean(records->rows, schema))
        return false;
    hl_column_append_range(rows, records->rows, 0, records->count);
    for (uint32_t i = 0; i < records->count; i++)
        origins[i] = i;
    return true;
}

static void note_delete(hl_decoder *decoder, size_t row, size_t most_rows, hl_decode_result *out)
{
    if (!out->deletes)
        out->deletes = memset(hl_buf_reserve(&decoder->deletes, most_rows), 0, most_rows);
    decoder->deletes.data[row] = 1;
}

static size_t read_plain_messages(hl_decoder *decoder, const hl_records *records, size_t start, hl_batch *rows)
{
    if (records->rows)
        return 0;
    hl_message_parser *parser = decoder->parser.messages;
    const hl_view *messages = records->messages + start;
    if (decoder->shape)
        return hl_json_shape_read(decoder->shape, messages, records->count - start, records->have_margins, rows);
    return parser->read_rows ? parser->read_rows(parser, messages, records->count - start, decoder->builder, rows) : 0;
}

hl_status hl_decode_records(hl_decoder *decoder, const hl_records *records, const hl_bad_message_handler *handler,
                            hl_batch *rows, uint32_t *origins, hl_decode_result *out, hl_error *err)
{
    size_t first_row = rows->length;
    *out = (hl_decode_result){.consumed =
                                  copy_rows(&decoder->shared->schema, records, rows, origins) ? records->count : 0};
    hl_status status = hl_record_parser_begin(&decoder->parser, records, err);
    hl_json_shape *shape = records->rows ? NULL : decoder->shape;
    for (; status == HL_OK && out->consumed < records->count; out->consumed++) {
        for (size_t n = read_plain_messages(decoder, records, out->consumed, rows); n; n--)
            *origins++ = (uint32_t)out->consumed++;
        if (out->consumed == records->count)
            break;
        size_t length = rows->length;
        hl_parsed parsed;
        status = hl_record_parse(&decoder->parser, records, out->consumed, &parsed, err);
        if (status != HL_OK)
            break;
        hl_row_outcome outcome = parsed.problem ? (hl_row_outcome){.reason = parsed.problem}
                                                : hl_row_builder_append(decoder->builder, &parsed, rows);
        if ((outcome.exceeds_schema || parsed.is_newly_declared) && decoder->shared->rules.evolves &&
            would_widen(decoder->shared, &parsed)) {
            hl_column_truncate(rows, length);
            break;
        }
        out->nulled += outcome.nulled;
        if (!outcome.reason) {
            if (shape)
                hl_json_shape_learn(shape, records->messages[out->consumed]);
            if (outcome.deletes)
                note_delete(decoder, length - first_row, records->count, out);
            *origins++ = (uint32_t)out->consumed;
            continue;
        }
        status = handler->reject(handler->context, out->consumed, outcome.reason, err);
        if (status != HL_OK)
            break;
    }
    return status;
}

hl_status hl_decode(hl_decoder *decoder, const hl_view *messages, size_t count, const hl_bad_message_handler *handler,
                    hl_batch *rows, uint32_t *origins, hl_decode_result *out, hl_error *err)
{
    hl_records records = {.count = count, .messages = messages};
    return hl_decode_records(decoder, &records, handler, rows, origins, out, err);
}
