#ifndef HL_FORMAT_PARQUET_REPEATS_H
#define HL_FORMAT_PARQUET_REPEATS_H

/* What each value of a page shares with the one before: the start of a text, or the high bytes of a number. Where those
 * are all the repeats there are, as in counters and ids, pointing them out to zstd is cheaper than its search. */

#define ZSTD_STATIC_LINKING_ONLY /* For sequences, which the shared library exports too. */
#include <zstd.h>

#include "format/parquet/page.h"

typedef HL_VEC(ZSTD_Sequence) hl_repeats;

enum {
    HL_SHORTEST_REPEAT = 4
};

/* Replaces *out. */
void hl_repeats_find(const hl_page *page, hl_repeats *out);

/* The page's last values, of about `size` bytes; or just its last bytes, if it holds no values. */
hl_page hl_page_tail(const hl_page *page, size_t size);

#endif
