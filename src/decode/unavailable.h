#ifndef HL_DECODE_UNAVAILABLE_H
#define HL_DECODE_UNAVAILABLE_H

/* Postgres leaves a large value out of its log if an update did not touch it, and Debezium sends a placeholder. */

#include "decode/token.h"

typedef enum hl_placeholder {
    HL_PLACEHOLDER_NONE,
    HL_PLACEHOLDER_WHOLE,  /* Text or bytes, which Hudi's merge knows. */
    HL_PLACEHOLDER_INSIDE, /* As an array or a map. */
} hl_placeholder;

hl_placeholder hl_find_placeholder(const hl_token *value);

#endif
