#ifndef HL_BASE_KEY_HASH_H
#define HL_BASE_KEY_HASH_H

/* Keys are compared by a 128-bit hash. Among a trillion keys, the chance that any two share one is below 1 in 10^14.
 * Remembered deletes store these hashes, so the function can never change. */

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/buf.h"

typedef struct hl_key_hash {
    uint64_t low;
    uint64_t high;
} hl_key_hash;

static inline hl_key_hash hl_key_hash_of(hl_view key)
{
    XXH128_hash_t hash = XXH3_128bits(key.data, key.size);
    return (hl_key_hash){hash.low64, hash.high64};
}

static inline bool hl_key_hash_equal(hl_key_hash a, hl_key_hash b)
{
    return a.low == b.low && a.high == b.high;
}

static inline int hl_key_hash_compare(hl_key_hash a, hl_key_hash b)
{
    return a.high != b.high ? (a.high > b.high) - (a.high < b.high) : (a.low > b.low) - (a.low < b.low);
}

/* Maps hash bits evenly onto 0 to `count` - 1, keeping their order, without a division. */
static inline size_t hl_hash_to_range(uint64_t bits, size_t count)
{
    return (size_t)(__extension__(unsigned __int128) bits * count >> 64);
}

#endif
