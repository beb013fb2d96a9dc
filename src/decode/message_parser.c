#include "decode/message_parser.h"

#include "decode/decode.h"

const char *hl_message_parse(hl_message_parser *parser, hl_view message, const hl_token **out)
{
    if (message.size > HL_MAX_MESSAGE_BYTES)
        return "the record is larger than the limit of 16 MiB";
    if (message.size >= 3 && memcmp(message.data, "\xef\xbb\xbf", 3) == 0)
        message = hl_view_at(message.data + 3, message.size - 3);
    if (!parser->json)
        parser->json = hl_json_parser_new();
    const char *problem = hl_json_parse(parser->json, message, out);
    if (!problem)
        return NULL;
    parser->reason.size = 0;
    hl_buf_printf(&parser->reason, "not a valid JSON object: %s", problem);
    return hl_buf_text(&parser->reason);
}

void hl_message_parser_free(hl_message_parser *parser)
{
    hl_json_parser_free(parser->json);
    hl_buf_free(&parser->reason);
    parser->json = NULL;
}
