#ifndef HL_DECODE_JSON_COLUMNS_H
#define HL_DECODE_JSON_COLUMNS_H

/* The same field of several messages, into its column. Within one message each value waits for the end of the last;
 * across messages none does, and the branches go the same way, so the processor reads several at once. */

#include "columns/column.h"

enum {
    HL_JSON_GROUP = 32,  /* The most messages at a time. Those of a usual size stay in the nearest cache. */
    HL_JSON_MARGIN = 64, /* Each ends with a zero byte, and this much may be read before it and past it. */
};

/* Moves each of `places` past `lead`, the text that stands before a value, and past that value, which it appends. It
 * stops at one that lacks the lead, or whose value is not a plain string or number of the column's type, and returns
 * how many it has read; without AVX2, none. The lead is part of such a message. */
size_t hl_json_read_column(hl_view lead, const char **places, size_t count, hl_column *column);

#endif
