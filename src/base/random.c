#include "base/random.h"

#include <sys/random.h>

#include "base/error.h"

void hl_uuid_from_bits(uint64_t high, uint64_t low, char out[HL_UUID_LENGTH + 1])
{
    const uint64_t halves[] = {(high & ~UINT64_C(0xf000)) | 0x4000, (low >> 2) | UINT64_C(1) << 63};
    for (int digit = 0; digit < 32; digit++) {
        if (digit == 8 || digit == 12 || digit == 16 || digit == 20)
            *out++ = '-';
        *out++ = "0123456789abcdef"[(halves[digit / 16] >> (60 - 4 * (digit % 16))) & 15];
    }
    *out = '\0';
}

void hl_uuid_new(char out[HL_UUID_LENGTH + 1])
{
    uint64_t bits[2];
    HL_ASSERT(getentropy(bits, sizeof bits) == 0);
    hl_uuid_from_bits(bits[0], bits[1], out);
}
