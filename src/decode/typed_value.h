#ifndef HL_DECODE_TYPED_VALUE_H
#define HL_DECODE_TYPED_VALUE_H

/* The tokens of formats that have types. They go straight into a column of their own type, and into any other by way
 * of their text, so that one set of rules says what fits. */

#include "columns/column.h"
#include "decode/token.h"

/* False, with nothing done, if the value must go by way of its text. Otherwise it is appended, or *why says why not. */
bool hl_typed_value_append(const hl_field *field, const hl_token *token, hl_column *column, const char **why);

/* The token that a JSON message would have given for this value. Its text replaces what `text` held. */
hl_token hl_typed_value_spell(const hl_token *token, hl_buf *text);

#endif
