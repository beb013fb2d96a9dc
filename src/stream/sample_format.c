#include "stream/sample_format.h"

#include "base/options.h"
#include "decode/decode.h"
#include "decode/json.h"
#include "decode/message_parser.h"
#include "decode/schema_text.h"
#include "format/avro.h"

struct hl_sample_format {
    hl_input_rules rules;
    bool is_native; /* Samples are made in this format. */
    const char *name;
    hl_field schema;
    int64_t schema_id; /* -1 for bare Avro. */
    hl_json_parser *json;
    hl_decoder *decoder;
    hl_batch row;
    hl_buf message;
};

static hl_status check_format(hl_sample_format *self, const hl_samples *samples, const hl_options *options,
                              hl_error *err)
{
    bool is_json = hl_samples_are_json(samples);
    bool is_flat = true;
    for (size_t i = 0; i < self->schema.child_count; i++)
        is_flat = is_flat && !hl_type_is_nested(self->schema.children[i].type);
    self->is_native =
        !hl_options_get(options, "format") || hl_options_is(options, "format", is_json ? "json" : "delimited");
    if (self->schema_id >= 0 && self->rules.format != HL_FORMAT_AVRO)
        return hl_fail(err, HL_BAD_OPTION, "--schema-id needs --format avro");
    if (hl_options_get(options, "delimiter") && (self->is_native || self->rules.format != HL_FORMAT_DELIMITED))
        return hl_fail(err, HL_BAD_OPTION, "--delimiter is for trips with --format delimited");
    if (self->is_native ||
        (is_json && (self->rules.format == HL_FORMAT_AVRO || (self->rules.format == HL_FORMAT_DELIMITED && is_flat))))
        return HL_OK;
    return hl_fail(err, HL_BAD_OPTION, "%s cannot be made as %s; they come as %s", self->name,
                   hl_options_text(options, "format"),
                   !is_json  ? "delimited"
                   : is_flat ? "json, delimited or avro"
                             : "json or avro");
}

hl_status hl_sample_format_new(const hl_samples *samples, const hl_options *options, hl_sample_format **out,
                               hl_error *err)
{
    hl_sample_format *self = *out = hl_new(hl_sample_format);
    self->name = hl_samples_name(samples);
    self->schema_id = hl_options_get(options, "schema-id") ? hl_options_number(options, "schema-id") : -1;
    self->json = hl_json_parser_new();
    hl_status status = hl_ddl_parse_schema(hl_view_of(hl_samples_schema(samples)), &self->schema, err);
    if (status == HL_OK && samples->has_deletes)
        hl_field_add(&self->schema, hl_field_make("_hoodie_is_deleted", HL_TYPE_BOOLEAN));
    if (status == HL_OK)
        status = hl_input_rules_init(options, &self->rules, err);
    if (status == HL_OK)
        status = check_format(self, samples, options, err);
    if (status != HL_OK)
        return status;
    hl_options *defaults = hl_options_new();
    self->row = hl_column_make(&self->schema);
    status = hl_decoder_new(defaults, &self->schema, &self->decoder, err);
    hl_options_free(defaults);
    return status;
}

void hl_sample_format_free(hl_sample_format *format)
{
    if (!format)
        return;
    hl_input_rules_free(&format->rules);
    hl_field_free(&format->schema);
    hl_json_parser_free(format->json);
    hl_decoder_free(format->decoder);
    hl_column_free(&format->row);
    hl_buf_free(&format->message);
    free(format);
}

hl_status hl_sample_format_print_schema(const hl_sample_format *format, hl_buf *out, hl_error *err)
{
    if (format->rules.format == HL_FORMAT_AVRO)
        return hl_avro_schema_print(&format->schema, format->name, out, err);
    hl_schema_print(&format->schema, out);
    return HL_OK;
}

static hl_view as_delimited(hl_sample_format *self, hl_view sample)
{
    const hl_token *record = NULL;
    HL_ASSERT(!hl_json_parse(self->json, sample, &record));
    HL_FOR_EACH_INSIDE (item, record) {
        if (item > record + 1)
            hl_buf_append_view(&self->message, hl_buf_view(&self->rules.delimiter));
        hl_buf_append_view(&self->message, item->text);
    }
    return hl_buf_view(&self->message);
}

static hl_status refuse_sample(void *context, size_t message, const char *reason, hl_error *err)
{
    (void)context, (void)message;
    return hl_fail(err, HL_BAD_INPUT, "%s", reason);
}

static hl_view as_avro(hl_sample_format *self, hl_view sample)
{
    uint32_t origin;
    hl_decode_result result;
    hl_error err;
    hl_column_truncate(&self->row, 0);
    HL_ASSERT(hl_decode(self->decoder, &sample, 1, &(hl_bad_message_handler){refuse_sample, NULL}, &self->row, &origin,
                        &result, &err) == HL_OK);
    /* The encoder puts four bytes of length first, just where a frame has its id. */
    hl_buf_append_byte(&self->message, 0);
    hl_avro_encode(&self->schema, &self->row, &self->message);
    uint32_t id = __builtin_bswap32((uint32_t)self->schema_id);
    memcpy(self->message.data + 1, &id, sizeof id);
    size_t start = self->schema_id < 0 ? HL_FRAME_BYTES : 0;
    return hl_view_at(self->message.data + start, self->message.size - start);
}

hl_view hl_sample_format_apply(hl_sample_format *format, hl_view sample)
{
    format->message.size = 0;
    if (format->is_native)
        return sample;
    return format->rules.format == HL_FORMAT_AVRO ? as_avro(format, sample) : as_delimited(format, sample);
}
