#ifndef HL_COLUMNS_VALUE_TEXT_H
#define HL_COLUMNS_VALUE_TEXT_H

/* Values as text. Each function appends to `out`. */

#include "columns/scalar.h"

void hl_print_integer(int64_t value, hl_buf *out);

/* With exactly `scale` digits after the point: 12.50. */
void hl_print_decimal(hl_int128 unscaled, int scale, hl_buf *out);

/* The shortest form that reads back the same: 19.1, 339.0, 1e+22, NaN, -Infinity. */
void hl_print_double(double value, hl_buf *out);

/* 2023-04-01 */
void hl_print_date(int64_t days, hl_buf *out);

/* 2023-04-01T17:01:00.000000, without a zone. */
void hl_print_timestamp(int64_t micros, hl_buf *out);

/* As Java Hudi spells a value in a record key, a partition path or a column promoted to string: 1.0E7, 0E-8, and a
 * timestamp as its microseconds. `value` is not null. */
void hl_print_as_java(const hl_scalar *value, hl_buf *out);

#endif
