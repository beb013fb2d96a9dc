#ifndef HL_FORMAT_PARQUET_PAGE_H
#define HL_FORMAT_PARQUET_PAGE_H

#include "base/buf.h"

/* A data page, which ends with `plain_size` bytes of values in plain encoding. Booleans do not count as such. */
typedef struct hl_page {
    hl_view bytes;
    size_t plain_size;
    size_t width; /* Of a value; 0 if each follows its length. */
} hl_page;

#endif
