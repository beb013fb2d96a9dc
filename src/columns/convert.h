#ifndef HL_COLUMNS_CONVERT_H
#define HL_COLUMNS_CONVERT_H

/* Reading old data under a newer schema, by Hudi's rules: fields match by name at any depth, a missing one is null, an
 * extra one is dropped, and types may be promoted. */

#include "columns/column.h"

/* Whether a value of one plain type may be read as another: int to long, float to double, a number to string, ... */
bool hl_field_is_promotable(const hl_field *from, const hl_field *to);

/* Turns `column`, made for `from`, into one for `to`, in place; parts that do not change are not copied. On failure,
 * which names the field and both types, it can only be freed. */
HL_MUST_USE hl_status hl_column_convert(hl_column *column, const hl_field *from, const hl_field *to, hl_error *err);

#endif
