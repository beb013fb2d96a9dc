#ifndef HL_FORMAT_PARQUET_ZSTD_PAGE_H
#define HL_FORMAT_PARQUET_ZSTD_PAGE_H

/* zstd for pages, with only as much effort as a column repays. Each frame carries a checksum. */

#include "base/buf.h"

struct ZSTD_CCtx_s;

typedef enum hl_zstd_effort {
    HL_ZSTD_MATCH,   /* Level 1. */
    HL_ZSTD_ENTROPY, /* No search for repeats: enough for random text, such as UUIDs. */
    HL_ZSTD_STORE,   /* For random numbers. */
} hl_zstd_effort;

/* What one column's pages have shown. A zeroed one has seen none. */
typedef struct hl_zstd_habit {
    hl_zstd_effort effort;
    size_t bytes_until_trial;
} hl_zstd_habit;

/* Appends one frame. */
void hl_zstd_page(struct ZSTD_CCtx_s *context, hl_zstd_habit *habit, hl_view page, hl_buf *out);

#endif
