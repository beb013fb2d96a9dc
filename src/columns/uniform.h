#ifndef HL_COLUMNS_UNIFORM_H
#define HL_COLUMNS_UNIFORM_H

#include "columns/column.h"

/* Whether these rows, of which there is at least one, all hold one string, as a partition's column does. It is quick
 * to say no. */
bool hl_column_is_one_string(const hl_column *column, size_t start, size_t count);

/* Whether both are strings without nulls, and alike down to their offsets. */
bool hl_columns_are_same_strings(const hl_column *a, const hl_column *b);

#endif
