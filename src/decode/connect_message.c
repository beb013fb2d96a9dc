/* Keys and values as Kafka Connect's converters write them: JSON, bare or as {"schema":...,"payload":...}, or Avro. */

#include "decode/connect_types.h"
#include "decode/message_parser.h"

#define PAYLOAD_NAME "\"payload\":"

typedef struct connect_parser {
    hl_message_parser parser;
    const hl_input_rules *rules;
    hl_message_parser *json;
    hl_message_parser *avro;
    hl_field declared; /* By the last wrapper. */
    /* That message up to its payload. The schema is most of a message and seldom changes, so it is not parsed again. */
    hl_buf head;
    hl_error problem;
} connect_parser;

static bool parse_after_head(connect_parser *self, hl_view message, hl_parsed *out, hl_error *err)
{
    size_t size = self->head.size;
    if (!size || message.size <= size || message.data[message.size - 1] != '}' ||
        memcmp(message.data, self->head.data, size) != 0)
        return false;
    hl_view payload = hl_view_at(message.data + size, message.size - size - 1);
    if (self->json->parse(self->json, payload, out, err) == HL_OK && !out->problem) {
        out->declared = &self->declared;
        return true;
    }
    *out = (hl_parsed){0};
    return false;
}

static void unwrap(connect_parser *self, hl_view message, hl_parsed *out)
{
    const hl_token *root = out->record;
    const hl_token *payload = hl_token_member(root, "payload");
    const hl_token *schema = payload ? hl_token_member(root, "schema") : NULL;
    if (!payload || root->span != 1 + payload->span + (schema ? schema->span : 0))
        return;
    out->record = payload;
    if (!schema || schema->kind == HL_TOKEN_NULL)
        return;
    self->head.size = 0;
    hl_field_free(&self->declared);
    if (hl_connect_field_of_json(schema, &self->declared, &self->problem) != HL_OK) {
        out->problem = self->problem.message;
        return;
    }
    out->declared = &self->declared;
    out->is_newly_declared = true;
    /* If the name that this finds is not the payload's, what follows it is never one object. */
    const char *name = memmem(message.data, message.size, PAYLOAD_NAME, strlen(PAYLOAD_NAME));
    if (name && schema < payload)
        hl_buf_append(&self->head, message.data, (size_t)(name - message.data) + strlen(PAYLOAD_NAME));
}

static hl_status parse(hl_message_parser *parser, hl_view message, hl_parsed *out, hl_error *err)
{
    connect_parser *self = (connect_parser *)parser;
    if (self->rules->registry && hl_is_framed(message))
        return self->avro->parse(self->avro, message, out, err);
    if (parse_after_head(self, message, out, err))
        return HL_OK;
    hl_status status = self->json->parse(self->json, message, out, err);
    if (status == HL_OK && !out->problem)
        unwrap(self, message, out);
    return status;
}

static void free_parser(hl_message_parser *parser)
{
    connect_parser *self = (connect_parser *)parser;
    self->json->free(self->json);
    self->avro->free(self->avro);
    hl_field_free(&self->declared);
    hl_buf_free(&self->head);
    free(self);
}

hl_message_parser *hl_connect_parser_new(const hl_input_rules *rules)
{
    connect_parser *self = hl_new(connect_parser);
    self->parser = (hl_message_parser){.parse = parse, .free = free_parser};
    self->rules = rules;
    self->json = hl_json_message_parser_new();
    self->avro = hl_avro_parser_new(rules, NULL, hl_connect_field_of_avro);
    return &self->parser;
}
