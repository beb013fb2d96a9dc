#ifndef HL_DECODE_RECORD_PARSER_H
#define HL_DECODE_RECORD_PARSER_H

/* One record into tokens, be it a message or a row of a file. Used by one thread at a time. */

#include "decode/message_parser.h"
#include "decode/records.h"

/* A zeroed one with `rules` set is ready. */
typedef struct hl_record_parser {
    const hl_input_rules *rules;
    const hl_field *schema; /* That rows will have; NULL while it is being inferred. */
    hl_message_parser *messages;
    hl_tokens tokens;
    const hl_field *named_for; /* The schema of cells whose names `tokens` already holds. */
    hl_buf texts;              /* Of the tokens whose values are not text in their column. */
} hl_record_parser;

/* Comes before any of these records is parsed. */
HL_MUST_USE hl_status hl_record_parser_begin(hl_record_parser *parser, const hl_records *records, hl_error *err);

/* A bad record is no failure: `out` tells of it. */
HL_MUST_USE hl_status hl_record_parse(hl_record_parser *parser, const hl_records *records, size_t index, hl_parsed *out,
                                      hl_error *err);
void hl_record_parser_free(hl_record_parser *parser);

#endif
