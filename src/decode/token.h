#ifndef HL_DECODE_TOKEN_H
#define HL_DECODE_TOKEN_H

/* One parsed record, whatever its format: its values in one array, each object or array followed by what it holds. */

#ifdef __cplusplus
extern "C" {
#endif

#include "base/buf.h"

enum {
    HL_MAX_RECORD_NESTING = 256,
    HL_MAX_RECORD_VALUES = 1000000,
    /* So many bytes may be read from the start of any HL_TOKEN_STRING, however short. */
    HL_TOKEN_PADDING = 48,
};

typedef enum __attribute__((packed)) hl_token_kind {
    HL_TOKEN_NULL,
    HL_TOKEN_BOOLEAN,
    HL_TOKEN_INTEGER, /* `integer` is set. */
    HL_TOKEN_REAL,    /* `real` is set, to the nearest double. */
    HL_TOKEN_NUMBER,  /* Too large or too small for those, or NaN. */
    HL_TOKEN_STRING,
    HL_TOKEN_CELL, /* Text of a format without types, which may spell anything. */
    HL_TOKEN_OBJECT,
    HL_TOKEN_ARRAY,
    /* The rest are typed: they were not sent as text, and have none unless it says so here. */
    HL_TOKEN_LONG,       /* `integer` is set. */
    HL_TOKEN_FLOAT,      /* `real` is set. */
    HL_TOKEN_DOUBLE,     /* `real` is set. */
    HL_TOKEN_DECIMAL,    /* `text` is the unscaled value in big-endian two's complement. */
    HL_TOKEN_BYTES,      /* In `text`. */
    HL_TOKEN_DAYS,       /* `integer` counts them since 1970. */
    HL_TOKEN_INSTANT,    /* `integer` counts the time since 1970 in UTC. */
    HL_TOKEN_LOCAL_TIME, /* The same without a zone. */
} hl_token_kind;

typedef struct hl_token {
    hl_view name; /* Within an object. */
    hl_view text; /* A string without its escapes; any other plain value as it was written. */
    union {
        int64_t integer;
        double real;
    };
    uint32_t span; /* This token and those inside it. */
    hl_token_kind kind;
    int16_t scale; /* Digits after the point: of a decimal, or of the seconds that a time counts. */
} hl_token;

typedef HL_VEC(hl_token) hl_tokens;

static inline bool hl_token_is_typed(const hl_token *token)
{
    return token->kind >= HL_TOKEN_LONG;
}

/* Accepts NULL. */
static inline bool hl_token_is_integer(const hl_token *token)
{
    return token && (token->kind == HL_TOKEN_INTEGER || token->kind == HL_TOKEN_LONG);
}

#define HL_FOR_EACH_INSIDE(item, parent)                                                                      \
    for (const hl_token *(item) = (parent) + 1, *item##_end = (parent) + (parent)->span; (item) < item##_end; \
         (item) += (item)->span)

/* The last member of this name, or NULL. `object` may be NULL, or no object. */
const hl_token *hl_token_member(const hl_token *object, const char *name);

/* Whether this is a number by JSON's grammar, or NaN or Infinity, which Spark takes too. */
bool hl_token_spells_number(hl_view text);

/* Appends the value as JSON without spaces. */
void hl_token_print(const hl_token *token, hl_buf *out);

#ifdef __cplusplus
}
#endif

#endif
