#ifndef HL_BASE_CHECKSUM_H
#define HL_BASE_CHECKSUM_H

#include "base/buf.h"

/* Castagnoli's CRC. */
uint32_t hl_crc32c(hl_view bytes);

#endif
