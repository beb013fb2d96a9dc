#ifndef HL_STREAM_DEAD_LETTER_H
#define HL_STREAM_DEAD_LETTER_H

/* A message that could not be stored, as one line of JSON. */

#include <jansson.h>

#include "stream/message.h"

/* It borrows everything. */
typedef struct hl_dead_letter {
    hl_origin origin;
    hl_view value;      /* NULL data for a tombstone. */
    const char *format; /* The `--format` that it was read in. */
    const char *reason;
} hl_dead_letter;

/* Appends the line, with its end. */
void hl_dead_letter_print(const hl_dead_letter *letter, hl_buf *out);

/* Holds what a parsed letter borrows. A zeroed one is ready. */
typedef struct hl_dead_letter_parser {
    json_t *json;
    hl_buf key;
    hl_buf value;
} hl_dead_letter_parser;

/* *out is valid until the next call. Only `value` must be there; `format` and `reason` may be left NULL. */
HL_MUST_USE hl_status hl_dead_letter_parse(hl_dead_letter_parser *parser, hl_view line, hl_dead_letter *out,
                                           hl_error *err);
void hl_dead_letter_parser_free(hl_dead_letter_parser *parser);

#endif
