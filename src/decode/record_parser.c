#include "decode/record_parser.h"

#include "base/base64.h"
#include "columns/value_text.h"
#include "decode/utf8.h"

static void parse_cells(hl_record_parser *parser, const hl_records *records, size_t row)
{
    size_t count = records->schema->child_count;
    hl_vec_reserve(&parser->tokens, count + 1);
    hl_token *tokens = parser->tokens.items;
    if (parser->named_for != records->schema) {
        parser->named_for = records->schema;
        tokens[0] = (hl_token){.kind = HL_TOKEN_OBJECT, .span = (uint32_t)count + 1};
        for (size_t i = 0; i < count; i++)
            tokens[i + 1] = (hl_token){.name = hl_view_of(records->schema->children[i].name), .span = 1};
    }
    for (size_t i = 0; i < count; i++) {
        tokens[i + 1].text = hl_column_view(&records->rows->children[i], row);
        tokens[i + 1].kind = tokens[i + 1].text.size ? HL_TOKEN_CELL : HL_TOKEN_NULL;
    }
}

/* As a message would spell it. */
static hl_token_kind spell(const hl_scalar *value, hl_buf *out)
{
    switch (value->type) {
    case HL_TYPE_BOOLEAN:
        hl_buf_append_text(out, value->integer ? "true" : "false");
        return HL_TOKEN_BOOLEAN;
    case HL_TYPE_FLOAT:
    case HL_TYPE_DOUBLE:
        hl_print_double(value->real, out);
        return HL_TOKEN_NUMBER;
    case HL_TYPE_DATE:
        hl_print_date((int64_t)value->integer, out);
        return HL_TOKEN_STRING;
    case HL_TYPE_TIMESTAMP:
    case HL_TYPE_TIMESTAMP_NTZ:
        hl_print_timestamp((int64_t)value->integer, out);
        hl_buf_append_text(out, value->type == HL_TYPE_TIMESTAMP ? "Z" : "");
        return HL_TOKEN_STRING;
    case HL_TYPE_STRING:
        hl_buf_append_view(out, value->bytes);
        return HL_TOKEN_STRING;
    case HL_TYPE_BINARY:
        hl_base64_encode(value->bytes, out);
        return HL_TOKEN_STRING;
    default:
        hl_print_decimal(value->integer, value->scale, out);
        return HL_TOKEN_NUMBER;
    }
}

/* `texts` may still move, so until the record is whole, views hold only sizes: each name, then each text, in order. */
static void add_value(hl_record_parser *parser, const hl_column *column, const hl_field *field, size_t row,
                      size_t name_start)
{
    size_t index = parser->tokens.count;
    size_t text_start = parser->texts.size;
    hl_token token = {.name.size = text_start - name_start, .kind = HL_TOKEN_OBJECT};
    hl_vec_push(&parser->tokens, token);
    if (hl_column_is_null(column, row)) {
        token.kind = HL_TOKEN_NULL;
    } else if (!hl_type_is_nested(field->type)) {
        hl_scalar value = hl_scalar_at(column, field, row);
        token.kind = spell(&value, &parser->texts);
        token.text.size = parser->texts.size - text_start;
    } else if (field->type == HL_TYPE_STRUCT) {
        for (size_t i = 0; i < field->child_count; i++) {
            size_t start = parser->texts.size;
            hl_buf_append_text(&parser->texts, field->children[i].name);
            add_value(parser, &column->children[i], &field->children[i], row, start);
        }
    } else {
        const hl_column *items = &column->children[0];
        const hl_field *item = &field->children[0];
        bool is_map = field->type == HL_TYPE_MAP;
        token.kind = is_map ? HL_TOKEN_OBJECT : HL_TOKEN_ARRAY;
        for (size_t i = hl_column_offset(column, row); i < hl_column_offset(column, row + 1); i++) {
            size_t start = parser->texts.size;
            if (is_map) {
                hl_scalar key = hl_scalar_at(&items->children[0], &item->children[0], i);
                spell(&key, &parser->texts);
            }
            add_value(parser, is_map ? &items->children[1] : items, is_map ? &item->children[1] : item, i, start);
        }
    }
    token.span = (uint32_t)(parser->tokens.count - index);
    parser->tokens.items[index] = token;
}

static const char *parse_row(hl_record_parser *parser, const hl_records *records, size_t row)
{
    parser->texts.size = parser->tokens.count = 0;
    parser->named_for = NULL;
    add_value(parser, records->rows, records->schema, row, 0);
    hl_buf_reserve(&parser->texts, HL_TOKEN_PADDING);
    const char *at = parser->texts.data;
    for (size_t i = 0; i < parser->tokens.count; i++) {
        hl_token *token = &parser->tokens.items[i];
        token->name.data = at;
        token->text.data = at + token->name.size;
        at += token->name.size + token->text.size;
    }
    return hl_is_utf8(hl_buf_view(&parser->texts)) ? NULL : "it holds a string that is not valid UTF-8";
}

static hl_message_parser *message_parser_new(const hl_input_rules *rules, const hl_field *schema)
{
    if (rules->reads_kafka_keys)
        return hl_key_parser_new(rules, schema);
    switch (rules->format) {
    case HL_FORMAT_AVRO:
        return hl_avro_parser_new(rules, schema, hl_avro_declare_record);
    case HL_FORMAT_DEBEZIUM:
        return hl_debezium_parser_new(rules, schema);
    case HL_FORMAT_DELIMITED:
    case HL_FORMAT_TEXT:
        return hl_delimited_parser_new(rules, schema);
    default:
        return hl_json_message_parser_new();
    }
}

hl_status hl_record_parser_begin(hl_record_parser *parser, const hl_records *records, hl_error *err)
{
    if (records->rows)
        return HL_OK;
    if (!parser->messages)
        parser->messages = message_parser_new(parser->rules, parser->schema);
    hl_message_parser *messages = parser->messages;
    return messages->look_ahead ? messages->look_ahead(messages, records->messages, records->count, err) : HL_OK;
}

hl_status hl_record_parse(hl_record_parser *parser, const hl_records *records, size_t index, hl_parsed *out,
                          hl_error *err)
{
    *out = (hl_parsed){0};
    if (records->rows) {
        if (records->are_cells)
            parse_cells(parser, records, index);
        else
            out->problem = parse_row(parser, records, index);
        out->record = parser->tokens.items;
        return HL_OK;
    }
    if (records->messages[index].size > HL_MAX_MESSAGE_BYTES) {
        out->problem = "the record is larger than the limit of 16 MiB";
        return HL_OK;
    }
    hl_prefetch_ahead(records->messages, index, records->count);
    return parser->messages->parse(parser->messages, records->messages[index], out, err);
}

void hl_record_parser_free(hl_record_parser *parser)
{
    if (parser->messages)
        parser->messages->free(parser->messages);
    hl_vec_free(&parser->tokens);
    hl_buf_free(&parser->texts);
    *parser = (hl_record_parser){0};
}
