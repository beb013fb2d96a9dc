#ifndef HL_DECODE_ROW_BUILDER_H
#define HL_DECODE_ROW_BUILDER_H

/* Parsed records into rows of a schema. Used by one thread at a time. */

#include "columns/column.h"
#include "decode/message_parser.h"
#include "decode/notices.h"

typedef struct hl_row_builder hl_row_builder;

/* Borrows all three. */
hl_row_builder *hl_row_builder_new(const hl_input_rules *rules, const hl_field *schema, hl_notices *notices);

/* Accepts NULL. */
void hl_row_builder_free(hl_row_builder *builder);

typedef struct hl_row_outcome {
    const char *reason;  /* Why no row was appended, or NULL. Valid until the next call. */
    size_t nulled;       /* Values that `--lenient` replaced. */
    bool exceeds_schema; /* It has an unknown field or a value that did not fit, so a wider schema might suit it. */
} hl_row_outcome;

/* Appends a whole row or nothing. The record is an object; of members with one name, the last counts. */
hl_row_outcome hl_row_builder_append(hl_row_builder *builder, const hl_parsed *parsed, hl_batch *rows);

#endif
