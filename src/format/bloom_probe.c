/* Asks a stored filter for a key. It may take megabytes, so only the bytes that are asked for are decoded. */

#include "base/base64.h"
#include "format/bloom.h"
#include "format/bloom_hash.h"

enum {
    DYNAMIC_HEADER_BYTES = HL_BLOOM_HEADER_BYTES + 12,
    MOST_HASHES = 256,
};

typedef struct stored_filter {
    hl_view base64;
    hl_buf scratch;
    bool is_damaged;
} stored_filter;

static uint8_t byte_at(stored_filter *self, uint64_t offset)
{
    uint64_t start = offset / 3 * 4;
    self->scratch.size = 0;
    if (start + 4 <= self->base64.size && hl_base64_decode(hl_view_at(self->base64.data + start, 4), &self->scratch) &&
        offset % 3 < self->scratch.size)
        return (uint8_t)self->scratch.data[offset % 3];
    self->is_damaged = true;
    return 0;
}

static uint32_t number_at(stored_filter *self, uint64_t offset)
{
    uint32_t number = 0;
    for (uint64_t i = 0; i < sizeof number; i++)
        number = number << 8 | byte_at(self, offset + i);
    return number;
}

/* Moves `offset` past one SIMPLE filter. */
static bool row_may_hold(stored_filter *self, uint64_t *offset, hl_view key)
{
    uint32_t hash_count = number_at(self, *offset + 4);
    uint32_t bit_count = number_at(self, *offset + 9);
    self->is_damaged |= number_at(self, *offset) != UINT32_MAX || byte_at(self, *offset + 8) != HL_BLOOM_MURMUR_HASH ||
                        hash_count > MOST_HASHES || !bit_count || bit_count > INT32_MAX;
    uint64_t bits = *offset + HL_BLOOM_HEADER_BYTES;
    *offset = bits + ((uint64_t)bit_count + 7) / 8;
    uint32_t hash = 0;
    for (uint32_t round = 0; round < hash_count && !self->is_damaged; round++) {
        hash = hl_bloom_hash(key, hash);
        uint32_t position = HL_MIN(hash, 0 - hash) % bit_count;
        if (!(byte_at(self, bits + position / 8) >> position % 8 & 1))
            return self->is_damaged;
    }
    return true;
}

bool hl_bloom_may_hold(hl_view filter, hl_view type, hl_view key)
{
    bool is_dynamic = hl_view_equal(type, hl_view_of("DYNAMIC_V0"));
    if (type.data && !is_dynamic && !hl_view_equal(type, hl_view_of("SIMPLE")))
        return true;
    stored_filter self = {.base64 = filter};
    uint32_t rows = is_dynamic ? number_at(&self, DYNAMIC_HEADER_BYTES - 4) : 1;
    uint64_t offset = is_dynamic ? DYNAMIC_HEADER_BYTES : 0;
    bool may_hold = !rows;
    for (; rows && !may_hold; rows--)
        may_hold = row_may_hold(&self, &offset, key);
    hl_buf_free(&self.scratch);
    return may_hold;
}
