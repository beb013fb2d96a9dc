#ifndef HL_DECODE_VALUE_H
#define HL_DECODE_VALUE_H

/* Text into a value of a column: the conversions that every format shares. */

#include "columns/column.h"
#include "decode/rules.h"
#include "decode/time_text.h"

/* Appends the value to `column`, which is not nested, and returns NULL; or appends nothing and says why not. */
const char *hl_value_append(const hl_input_rules *rules, const hl_field *field, hl_view text, hl_column *column);

/* By the declared patterns, and failing those by the usual spellings. */
hl_time_fit hl_value_parse_time(const hl_input_rules *rules, hl_view text, hl_written_time *out);

#endif
