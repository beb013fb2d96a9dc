#ifndef HL_FORMAT_AVRO_H
#define HL_FORMAT_AVRO_H

/* Avro schemas, records straight to and from columns, and the container files that hold Hudi's metadata. */

#include <jansson.h>

#include "columns/column.h"
#include "storage/storage.h"

/* The columns that records of this schema become, as Spark reads them. */
HL_MUST_USE hl_status hl_avro_schema_parse(hl_view json, hl_field *out, hl_error *err);

/* Whether data written under hl_avro_schema_print of this schema's fields would be typed differently from it, as with
 * enums, plain fixed, milliseconds or wide unions. HL_UNSUPPORTED, naming the field, if so. */
HL_MUST_USE hl_status hl_avro_schema_check_writable(hl_view json, hl_error *err);

/* Appends the JSON that Spark's Hudi writer makes for this schema in a table of this name. A name that Avro forbids,
 * two names that differ only in case, an empty struct, or a map whose keys are not strings is HL_BAD_INPUT. */
HL_MUST_USE hl_status hl_avro_schema_print(const hl_field *schema, const char *table_name, hl_buf *out, hl_error *err);

/* Used by one thread at a time. */
typedef struct hl_avro_decoder hl_avro_decoder;

/* Decodes records written under `writer_json` as the schema `wanted` (see hl_column_convert), skipping other fields
 * without decoding them, and stopping after the last that is wanted. Copies both. */
HL_MUST_USE hl_status hl_avro_decoder_new(hl_view writer_json, const hl_field *wanted, hl_avro_decoder **out,
                                          hl_error *err);

/* Replaces *out, which is zeroed or the result of an earlier call, by one row for each bare record. Strings are
 * not checked to be UTF-8, since Spark stores any bytes in them. */
HL_MUST_USE hl_status hl_avro_decode(hl_avro_decoder *decoder, const hl_view *records, size_t count, hl_batch *out,
                                     hl_error *err);

/* Accepts NULL. */
void hl_avro_decoder_free(hl_avro_decoder *decoder);

/* Appends every row as a big-endian 32-bit length and a bare record under hl_avro_schema_print of `schema`, as log
 * blocks hold them. A top-level string column of length 1 stands for that value in every row. The caller has made sure
 * that only nullable fields hold nulls, and that decimals fit their precision. */
void hl_avro_encode(const hl_field *schema, const hl_batch *rows, hl_buf *out);

/* Metadata is handled as plain JSON values: no wrappers round unions, and bytes as strings that need not be UTF-8. */

/* One bare record. The caller owns *out. */
HL_MUST_USE hl_status hl_avro_value_decode(hl_view schema_json, hl_view record, json_t **out, hl_error *err);

/* Appends one bare record. A member that is absent takes its field's default. */
HL_MUST_USE hl_status hl_avro_value_encode(hl_view schema_json, const json_t *value, hl_buf *out, hl_error *err);

bool hl_avro_is_container(hl_view bytes);

/* The first record of an object container file, by the schema inside it. The caller owns *out. */
HL_MUST_USE hl_status hl_avro_container_decode(hl_view file, json_t **out, hl_error *err);

/* Appends an uncompressed container file of one record. */
HL_MUST_USE hl_status hl_avro_container_encode(hl_view schema_json, const json_t *value, hl_buf *out, hl_error *err);

#endif
