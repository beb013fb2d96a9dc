#include "base/checksum.h"

#include <isa-l/crc.h>
#include <limits.h>

uint32_t hl_crc32c_continue(uint32_t so_far, hl_view bytes)
{
    HL_ASSERT(bytes.size <= INT_MAX);
    return ~crc32_iscsi((unsigned char *)bytes.data, (int)bytes.size, ~so_far);
}
