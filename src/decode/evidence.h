#ifndef HL_DECODE_EVIDENCE_H
#define HL_DECODE_EVIDENCE_H

/* What the values of one field say about its type. A zeroed one has seen nothing. */

#include "columns/field.h"
#include "decode/rules.h"
#include "decode/token.h"

typedef enum hl_seen {
    HL_SEEN_BOOLEAN = 1 << 0,
    HL_SEEN_NUMBER = 1 << 1,
    HL_SEEN_DATE = 1 << 2,
    HL_SEEN_TIMESTAMP = 1 << 3,
    HL_SEEN_STRING = 1 << 4,
    HL_SEEN_OBJECT = 1 << 5,
    HL_SEEN_ARRAY = 1 << 6,
    HL_SEEN_COMMA_NUMBER = 1 << 7,
    HL_SEEN_AMBIGUOUS_DATE = 1 << 8,
} hl_seen;

typedef struct hl_evidence {
    unsigned kinds;       /* Bits of hl_seen. */
    unsigned traits;      /* Of its numbers. */
    int64_t whole_digits; /* The most that a number had before the point, and after it. */
    int64_t fraction_digits;
} hl_evidence;

void hl_evidence_add(hl_evidence *evidence, const hl_input_rules *rules, const hl_token *token);
void hl_evidence_merge(hl_evidence *evidence, const hl_evidence *other);

/* A field that is not nested and holds every value without rounding; a string if nothing else does. */
hl_field hl_evidence_field(const hl_evidence *evidence, const char *name, bool is_key);

/* Why values that look like numbers or dates are left as strings; NULL if they are not. */
const char *hl_evidence_doubt(const hl_evidence *evidence);

/* For a field that has a type already: notes only the numbers that call for a promotion. */
void hl_evidence_add_for_type(hl_evidence *evidence, const hl_input_rules *rules, hl_type type, const hl_token *token);
hl_type hl_evidence_promote(const hl_evidence *evidence, hl_type type);

#endif
