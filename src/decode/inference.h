#ifndef HL_DECODE_INFERENCE_H
#define HL_DECODE_INFERENCE_H

/* The narrowest schema that holds the records it is shown. Used by one thread at a time. */

#include "decode/message_parser.h"

typedef struct hl_inference hl_inference;

/* Borrows both. With a `known` schema, which may be NULL, the result is that schema widened: its fields keep their
 * places and, but for the promotions among numbers, their types. */
hl_inference *hl_inference_new(const hl_input_rules *rules, const hl_field *known);

/* Accepts NULL. */
void hl_inference_free(hl_inference *inference);

const hl_input_rules *hl_inference_rules(const hl_inference *inference);
const hl_field *hl_inference_known(const hl_inference *inference);

/* A record that comes with a schema counts by that, and not by its values. */
void hl_inference_add(hl_inference *inference, const hl_parsed *parsed);

/* Adds what `later`, made from the same rules and schema, was shown. */
void hl_inference_merge(hl_inference *inference, const hl_inference *later);

/* Fields are in the order in which they were first seen. More than HL_MAX_FIELDS is HL_BAD_INPUT. The caller owns *out.
 */
HL_MUST_USE hl_status hl_inference_schema(const hl_inference *inference, hl_field *out, hl_error *err);

#endif
