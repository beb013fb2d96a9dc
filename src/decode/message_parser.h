#ifndef HL_DECODE_MESSAGE_PARSER_H
#define HL_DECODE_MESSAGE_PARSER_H

/* One message into tokens. Used by one thread at a time; a zeroed one is ready. */

#include "decode/json.h"

typedef struct hl_message_parser {
    hl_json_parser *json;
    hl_buf reason;
} hl_message_parser;

/* Returns NULL, or why it is a bad message. That text and *out are valid until the next call. */
const char *hl_message_parse(hl_message_parser *parser, hl_view message, const hl_token **out);
void hl_message_parser_free(hl_message_parser *parser);

#endif
