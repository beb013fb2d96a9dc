#ifndef HL_DECODE_RECORD_PARSER_H
#define HL_DECODE_RECORD_PARSER_H

/* One record into tokens. Used by one thread at a time; a zeroed one is ready. */

#include "decode/json.h"
#include "decode/records.h"

typedef struct hl_record_parser {
    hl_json_parser *json;
    HL_VEC(hl_token) tokens;
    const hl_field *named_for; /* The schema of cells whose names `tokens` already holds. */
    hl_buf texts;              /* Of the tokens whose values are not text in their column. */
    hl_buf reason;
} hl_record_parser;

/* Returns NULL, or why it is a bad record. That text and *out are valid until the next call. */
const char *hl_record_parse(hl_record_parser *parser, const hl_records *records, size_t index, const hl_token **out);
void hl_record_parser_free(hl_record_parser *parser);

#endif
