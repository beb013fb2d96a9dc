#ifndef HL_DECODE_JSON_COLUMNS_H
#define HL_DECODE_JSON_COLUMNS_H

/* The same field of several messages, into its column. Within one message each value waits for the end of the last;
 * across messages none does, and the branches go the same way, so the processor reads several at once. */

#include <emmintrin.h>

#include "columns/column.h"

enum {
    HL_JSON_GROUP = 32,  /* The most messages at a time. Those of a usual size stay in the nearest cache. */
    HL_JSON_MARGIN = 64, /* Each ends with a zero byte, and this much may be read before it and past it. */
};

/* The text that stands before a value. */
typedef struct hl_json_lead {
    __m128i head; /* Its first bytes, and a bit for each of those. */
    unsigned head_mask;
    hl_view text;
} hl_json_lead;

static inline bool hl_json_has_lead(const hl_json_lead *lead, const char *at)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    if (lead->head_mask & ~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, lead->head)))
        return false;
    return lead->text.size <= sizeof bytes || strncmp(at, lead->text.data, lead->text.size) == 0;
}

/* Moves each of `places` past the lead and a value, which it appends. It stops at one that lacks the lead, or whose
 * value is not a plain string or number of the column's type, and returns how many it has read. The messages hold at
 * most `bytes` in all. */
size_t hl_json_read_column(const hl_json_lead *lead, const char **places, size_t count, size_t bytes,
                           hl_column *column);

#endif
