#ifndef HL_DECODE_CONNECT_VALUES_H
#define HL_DECODE_CONNECT_VALUES_H

/* Kafka Connect sends dates and times as counts, and decimals as bytes. This gives such tokens their meaning back. */

#include "decode/rules.h"
#include "decode/token.h"

/* A zeroed one with `rules` set is ready. */
typedef struct hl_connect_values {
    const hl_input_rules *rules;
    hl_tokens tokens;
    hl_buf bytes; /* Of decimals. */
    hl_buf name;
    hl_buf reason;
} hl_connect_values;

/* Replaces `tokens` by a copy of `value`, which came in a message of this size. What a value means is told by
 * `declared`, the field that it was sent as, or without one by `wanted`, its column; both may be NULL. Returns NULL, or
 * why it cannot be told. */
const char *hl_connect_values_read(hl_connect_values *values, const hl_token *value, size_t message_size,
                                   const hl_field *declared, const hl_field *wanted);
void hl_connect_values_free(hl_connect_values *values);

#endif
