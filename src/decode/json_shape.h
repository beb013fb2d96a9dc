#ifndef HL_DECODE_JSON_SHAPE_H
#define HL_DECODE_JSON_SHAPE_H

/* A producer spells message after message alike: the same names, order and spacing. Once simdjson has accepted one flat
 * object, the text between its values is a pattern, and messages that fit it go into columns a field at a time.
 * Whatever differs, or is in any way wrong, is left to simdjson. Used by one thread at a time. */

#include "decode/row_builder.h"

typedef struct hl_json_shape hl_json_shape;

/* Borrows both. */
hl_json_shape *hl_json_shape_new(const hl_field *schema, hl_row_builder *builder);

/* Accepts NULL. */
void hl_json_shape_free(hl_json_shape *shape);

/* Appends a row for each leading message that fits, and returns how many did. `have_margins` is as in hl_records. */
size_t hl_json_shape_read(hl_json_shape *shape, const hl_view *messages, size_t count, bool have_margins,
                          hl_batch *rows);

/* Offers a message that did not fit, but that the builder has just made a row of. */
void hl_json_shape_learn(hl_json_shape *shape, hl_view message);

#endif
