#ifndef HL_COLUMNS_COUNTER_H
#define HL_COLUMNS_COUNTER_H

/* Strings that are one prefix and a rising number, as Hudi's sequence numbers are. */

#include "columns/column.h"

enum {
    HL_LONGEST_COUNTER_PREFIX = 40
};

/* The caller frees the column. */
hl_column hl_counter_column(hl_view prefix, size_t first, size_t count);

#endif
