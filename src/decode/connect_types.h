#ifndef HL_DECODE_CONNECT_TYPES_H
#define HL_DECODE_CONNECT_TYPES_H

/* What the types of Kafka Connect and Debezium are as fields. A timestamp that is sent as a number has as its `scale`
 * the digits of a second that it counts, and a decimal the scale that it is sent with. The caller owns each result. */

#include "decode/token.h"
#include "format/avro_type.h"

/* From the `schema` member of a JSON message. HL_BAD_INPUT if it is none; free `out` either way. */
HL_MUST_USE hl_status hl_connect_field_of_json(const hl_token *schema, hl_field *out, hl_error *err);

/* From what Connect's Avro converters register. It cannot fail. */
HL_MUST_USE hl_status hl_connect_field_of_avro(const hl_avro_type *type, hl_field *out, hl_error *err);

/* The column for such a field. */
hl_field hl_connect_column(const hl_field *declared);

#endif
