#ifndef HL_BASE_CHECKSUM_H
#define HL_BASE_CHECKSUM_H

#include "base/buf.h"

/* Castagnoli's CRC. */
uint32_t hl_crc32c(hl_view bytes);

/* AWS's libraries must not start on two threads at once, and each starts this one. Call it before starting another. */
void hl_checksums_start(void);

#endif
