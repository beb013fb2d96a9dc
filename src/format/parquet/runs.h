#ifndef HL_FORMAT_PARQUET_RUNS_H
#define HL_FORMAT_PARQUET_RUNS_H

/* Levels and dictionary indices of one page, and Parquet's hybrid of run lengths and bit packing for them. */

#include "base/buf.h"

/* Most sequences are one number throughout, so the run that opens one is only counted. A zeroed one is empty. */
typedef struct hl_runs {
    uint16_t first;
    size_t first_count;
    HL_VEC(uint16_t) rest;
} hl_runs;

static inline size_t hl_runs_count(const hl_runs *runs)
{
    return runs->first_count + runs->rest.count;
}

static inline uint16_t hl_runs_at(const hl_runs *runs, size_t index)
{
    return index < runs->first_count ? runs->first : runs->rest.items[index - runs->first_count];
}

static inline void hl_runs_clear(hl_runs *runs)
{
    runs->first_count = runs->rest.count = 0;
}

void hl_runs_add_repeated(hl_runs *runs, uint16_t number, size_t count);

/* Appends the encoded numbers, none of which is above `largest`. */
void hl_runs_encode(const hl_runs *runs, uint16_t largest, hl_buf *out);

/* Never 0, which not every reader accepts. */
static inline unsigned hl_runs_bit_width(uint16_t largest)
{
    return 32 - (unsigned)__builtin_clz(largest | 1U);
}

#endif
