#ifndef HL_DECODE_SCHEMA_TEXT_H
#define HL_DECODE_SCHEMA_TEXT_H

/* Schemas as users write them. Errors are HL_BAD_OPTION and name the place. The caller owns *out. */

#include "format/avro_type.h"

/* Spark's DDL: `id string NOT NULL, tags array<string>`, or the same inside `struct<...>`. */
HL_MUST_USE hl_status hl_ddl_parse_schema(hl_view text, hl_field *out, hl_error *err);

/* One type in DDL, such as `decimal(10,2)`, as a field without a name. */
HL_MUST_USE hl_status hl_ddl_parse_type(hl_view text, hl_field *out, hl_error *err);

/* DDL, an Avro schema or the JSON of a Spark StructType; or the path of a local file that holds one of these. */
HL_MUST_USE hl_status hl_schema_text_load(const char *text_or_path, hl_field *out, hl_error *err);

/* The same text as it stands, if it is an Avro record; otherwise *out is zeroed. */
void hl_schema_text_load_avro(const char *text_or_path, hl_avro_schema *out);

#endif
