#ifndef HL_BASE_CHECKSUM_H
#define HL_BASE_CHECKSUM_H

#include "base/buf.h"

/* Castagnoli's CRC, of the bytes that gave `so_far` and then these. */
uint32_t hl_crc32c_continue(uint32_t so_far, hl_view bytes);

static inline uint32_t hl_crc32c(hl_view bytes)
{
    return hl_crc32c_continue(0, bytes);
}

#endif
