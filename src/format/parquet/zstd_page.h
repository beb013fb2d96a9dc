#ifndef HL_FORMAT_PARQUET_ZSTD_PAGE_H
#define HL_FORMAT_PARQUET_ZSTD_PAGE_H

/* zstd for pages, with only as much effort as a column repays. Each frame carries a checksum. */

#include "format/parquet/repeats.h"

typedef enum hl_zstd_effort {
    HL_ZSTD_MATCH,      /* Level 1. */
    HL_ZSTD_NEIGHBOURS, /* Only what a value shares with the one before. */
    HL_ZSTD_ENTROPY,    /* No search for repeats: enough for random text, such as UUIDs. */
    HL_ZSTD_STORE,      /* For random numbers. */
} hl_zstd_effort;

/* What one column's pages have shown. A zeroed one has seen none. */
typedef struct hl_zstd_habit {
    hl_zstd_effort effort;
    size_t bytes_until_trial;
} hl_zstd_habit;

/* Memory that all columns share. A zeroed one is ready. */
typedef struct hl_zstd {
    ZSTD_CCtx *context;
    hl_repeats repeats;
} hl_zstd;

/* Appends one frame. */
void hl_zstd_page(hl_zstd *zstd, hl_zstd_habit *habit, const hl_page *page, hl_buf *out);

/* Appends a frame without a checksum, in which each byte that no neighbour supplies stands as it is. */
void hl_zstd_page_openly(hl_zstd *zstd, const hl_page *page, hl_buf *out);

void hl_zstd_free(hl_zstd *zstd);

#endif
