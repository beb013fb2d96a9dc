#ifndef HL_DECODE_AVRO_PLAN_H
#define HL_DECODE_AVRO_PLAN_H

/* Bare Avro values of one schema into tokens. Used by one thread at a time. */

#include "decode/row_builder.h"
#include "format/avro_type.h"

typedef struct hl_avro_plan hl_avro_plan;

/* A field of `wanted` that `written` lacks is filled from the first of `readers` that gives it an alias which `written`
 * has, or a default. `wanted` may be NULL. Borrows it and the types. */
hl_avro_plan *hl_avro_plan_new(const hl_avro_type *written, const hl_field *wanted, const hl_avro_types *readers);

/* Accepts NULL. */
void hl_avro_plan_free(hl_avro_plan *plan);

/* Whether some wanted field is neither written nor known to any of the readers. */
bool hl_avro_plan_has_gaps(const hl_avro_plan *plan);

/* What a plan reads into. A zeroed one is ready. */
typedef struct hl_avro_tokens {
    hl_tokens list;
    hl_buf padded;
    hl_buf reason;
} hl_avro_tokens;

/* Replaces the tokens. Returns NULL, or why `bytes` are not one whole value. */
const char *hl_avro_plan_read(const hl_avro_plan *plan, hl_view bytes, hl_avro_tokens *out);
void hl_avro_tokens_free(hl_avro_tokens *tokens);

/* Replaces *out by the columns of the record's fields. */
void hl_avro_plan_map_columns(const hl_avro_plan *plan, const hl_row_builder *builder, hl_column_map *out);

/* The short way: appends the record's row, or nothing if anything is amiss with it. */
bool hl_avro_plan_read_row(const hl_avro_plan *plan, hl_view bytes, const hl_column_map *columns,
                           hl_avro_tokens *scratch, hl_row_builder *builder, hl_batch *rows);

#endif
