#ifndef HL_COLUMNS_ARROW_H
#define HL_COLUMNS_ARROW_H

/* Fields and columns to and from Arrow's C data interface, without copying values where the layouts agree. */

#include "columns/column.h"
#include "hoodlet/arrow.h"

/* The caller releases `out`. */
void hl_field_export(const hl_field *field, struct ArrowSchema *out);

/* Takes `column`, leaving it zeroed. The caller releases `out`. */
void hl_column_export(hl_column *column, struct ArrowArray *out);

/* Borrows `schema`. Arrow types without a column type of their own become the nearest one that loses nothing: small
 * and unsigned integers widen, other timestamp units become microseconds, large and fixed-size layouts become the
 * ordinary ones, dictionaries become their values, the null type becomes string. Anything else is HL_UNSUPPORTED,
 * naming the field. */
HL_MUST_USE hl_status hl_field_import(const struct ArrowSchema *schema, hl_field *out, hl_error *err);

/* Takes `array`, even on failure, and borrows `schema`. `out` is a column for the field that hl_field_import gives. A
 * value that does not fit, such as a timestamp with nanoseconds, is HL_BAD_INPUT. Children of a batch own their memory
 * separately, so that they can be moved out of it. */
HL_MUST_USE hl_status hl_column_import(struct ArrowArray *array, const struct ArrowSchema *schema, hl_column *out,
                                       hl_error *err);

#endif
