#include "decode/json.h"
#include "decode/message_parser.h"

typedef struct json_message_parser {
    hl_message_parser parser;
    hl_json_parser *json;
    hl_buf reason;
} json_message_parser;

static hl_status parse(hl_message_parser *parser, hl_view message, hl_parsed *out, hl_error *err)
{
    (void)err;
    json_message_parser *self = (json_message_parser *)parser;
    const char *problem = hl_json_parse(self->json, hl_without_byte_order_mark(message), &out->record);
    if (!problem)
        return HL_OK;
    self->reason.size = 0;
    hl_buf_printf(&self->reason, "not a valid JSON object: %s", problem);
    if (hl_is_framed(message))
        hl_buf_append_text(&self->reason,
                           "; its first byte is 0, as in Avro that needs --registry and --format avro or debezium");
    out->problem = hl_buf_text(&self->reason);
    return HL_OK;
}

static void free_parser(hl_message_parser *parser)
{
    json_message_parser *self = (json_message_parser *)parser;
    hl_json_parser_free(self->json);
    hl_buf_free(&self->reason);
    free(self);
}

hl_message_parser *hl_json_message_parser_new(void)
{
    json_message_parser *self = hl_new(json_message_parser);
    *self = (json_message_parser){.parser = {.parse = parse, .free = free_parser}, .json = hl_json_parser_new()};
    return &self->parser;
}
