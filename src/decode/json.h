#ifndef HL_DECODE_JSON_H
#define HL_DECODE_JSON_H

/* JSON into tokens: the bridge to simdjson. */

#include "decode/token.h"
#include "decode/utf8.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Used by one thread at a time. */
typedef struct hl_json_parser hl_json_parser;

hl_json_parser *hl_json_parser_new(void);

/* Accepts NULL. */
void hl_json_parser_free(hl_json_parser *parser);

/* Checks all of `text`, which must be one object and needs no padding. Returns NULL, with *out valid until the next
 * call, or else says what is wrong. */
const char *hl_json_parse(hl_json_parser *parser, hl_view text, const hl_token **out);

#ifdef __cplusplus
}
#endif

#endif
