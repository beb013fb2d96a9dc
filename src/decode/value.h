#ifndef HL_DECODE_VALUE_H
#define HL_DECODE_VALUE_H

/* Text into a value of a column: the conversions that every format shares. */

#include "base/calendar.h"
#include "columns/column.h"
#include "decode/numeral.h"
#include "decode/rules.h"
#include "decode/time_text.h"
#include "decode/token.h"

/* Years 1 to 9999, which is what Spark promises. A number outside them was counted in another unit. */
#define HL_FIRST_MICROS (INT64_C(-62135596800) * HL_MICROS_PER_SECOND)
#define HL_LAST_MICROS (INT64_C(253402300800) * HL_MICROS_PER_SECOND - 1)

/* Appends the value to `column`, which is not nested, and returns NULL; or appends nothing and says why not. */
const char *hl_value_append(const hl_input_rules *rules, const hl_field *field, hl_view text, hl_column *column);

/* NULL, or why the text is no boolean. */
const char *hl_value_parse_boolean(hl_view text, bool *out);

/* As hl_view_trim, without a call for the many values that need none. */
static inline hl_view hl_value_trim(hl_view text)
{
    return text.size && *text.data > ' ' && text.data[text.size - 1] > ' ' ? text : hl_view_trim(text);
}

/* The text of a token as a number would be read from it, perhaps in `room`. */
static inline hl_view hl_value_number_text(const hl_input_rules *rules, const hl_token *token,
                                           char room[HL_COMMA_NUMBER_SIZE])
{
    hl_view text = hl_value_trim(token->text);
    return rules->has_decimal_comma && token->kind == HL_TOKEN_CELL ? hl_numeral_swap_comma(text, room) : text;
}

/* By the declared patterns, and failing those by the usual spellings. */
hl_time_fit hl_value_parse_time(const hl_input_rules *rules, hl_view text, hl_written_time *out);

#endif
