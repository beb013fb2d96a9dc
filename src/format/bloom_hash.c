#include "format/bloom_hash.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    MULTIPLIER = 0x5bd1e995,
    /* Each hash seeds the next, so only different keys can be worked on at once. This many hide the latency. */
    LANES = 64,
    LONGEST_LANE_KEY = 128,
};

ALWAYS_INLINE uint32_t word_at(hl_view key, size_t index)
{
    uint32_t word;
    memcpy(&word, key.data + index * sizeof word, sizeof word);
    return word;
}

ALWAYS_INLINE uint32_t mix_word(uint32_t word)
{
    word *= MULTIPLIER;
    return (word ^ word >> 24) * MULTIPLIER;
}

/* The last byte comes lowest, and each is sign-extended, as Java's bytes are. */
ALWAYS_INLINE uint32_t tail_of(hl_view key)
{
    uint32_t tail = 0;
    for (size_t i = 0; i < key.size % 4; i++)
        tail ^= (uint32_t)(int32_t)(int8_t)key.data[key.size - 1 - i] << 8 * i;
    return tail;
}

ALWAYS_INLINE uint32_t finish_hash(uint32_t hash)
{
    hash = (hash ^ hash >> 13) * MULTIPLIER;
    return hash ^ hash >> 15;
}

uint32_t hl_bloom_hash(hl_view key, uint32_t seed)
{
    uint32_t hash = seed ^ (uint32_t)key.size;
    for (size_t i = 0; i < key.size / 4; i++)
        hash = hash * MULTIPLIER ^ mix_word(word_at(key, i));
    if (key.size % 4)
        hash = (hash ^ tail_of(key)) * MULTIPLIER;
    return finish_hash(hash);
}

static uint32_t reciprocal_of(uint32_t bit_count)
{
    return (uint32_t)((UINT64_C(1) << 32) / bit_count);
}

/* Java's abs(hash % bit_count). The reciprocal gives the quotient, or one less. */
ALWAYS_INLINE uint32_t position_of(uint32_t hash, uint32_t bit_count, uint32_t reciprocal)
{
    uint32_t magnitude = HL_MIN(hash, 0 - hash);
    uint32_t rest = magnitude - (uint32_t)((uint64_t)magnitude * reciprocal >> 32) * bit_count;
    return HL_MIN(rest, rest - bit_count);
}

static void add_key(const hl_bloom_bits *bits, uint32_t reciprocal, hl_view key)
{
    uint32_t hash = 0;
    for (uint32_t round = 0; round < bits->hash_count; round++) {
        hash = hl_bloom_hash(key, hash);
        hl_bit_put(bits->bytes, position_of(hash, bits->bit_count, reciprocal), true);
    }
}

/* Keys side by side, with all that does not depend on the seed worked out. A step that a shorter key lacks multiplies
 * by one and mixes in zero, so every lane does the same. */
typedef struct lanes {
    _Alignas(64) uint32_t sizes[LANES];
    uint32_t tails[LANES];
    uint32_t tail_factors[LANES];
    uint32_t words[LONGEST_LANE_KEY / 4][LANES];
    uint32_t factors[LONGEST_LANE_KEY / 4][LANES];
    size_t word_count;
} lanes;

ALWAYS_INLINE void fill_lanes(lanes *out, const hl_view keys[LANES])
{
    size_t word_count = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        word_count = HL_MAX(word_count, keys[lane].size / 4);
    memset(out->words, 0, word_count * sizeof out->words[0]);
    for (size_t lane = 0; lane < LANES; lane++) {
        hl_view key = keys[lane];
        out->sizes[lane] = (uint32_t)key.size;
        out->tails[lane] = tail_of(key);
        out->tail_factors[lane] = key.size % 4 ? MULTIPLIER : 1;
        for (size_t i = 0; i < key.size / 4; i++)
            out->words[i][lane] = word_at(key, i);
    }
    for (uint32_t i = 0; i < word_count; i++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            out->words[i][lane] = mix_word(out->words[i][lane]);
            out->factors[i][lane] = i < out->sizes[lane] / 4 ? MULTIPLIER : 1;
        }
    }
    out->word_count = word_count;
}

/* The compiler turns the loops over lanes into the vector instructions of the function that this is inlined in. */
ALWAYS_INLINE void add_lanes(const hl_bloom_bits *bits, uint32_t reciprocal, const hl_view keys[LANES])
{
    const hl_bloom_bits to = *bits;
    lanes in;
    fill_lanes(&in, keys);
    uint32_t hashes[LANES] = {0};
    for (uint32_t round = 0; round < to.hash_count; round++) {
        for (size_t lane = 0; lane < LANES; lane++)
            hashes[lane] ^= in.sizes[lane];
        for (size_t i = 0; i < in.word_count; i++)
            for (size_t lane = 0; lane < LANES; lane++)
                hashes[lane] = hashes[lane] * in.factors[i][lane] ^ in.words[i][lane];
        uint32_t places[LANES];
        uint32_t masks[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            hashes[lane] = finish_hash((hashes[lane] ^ in.tails[lane]) * in.tail_factors[lane]);
            uint32_t position = position_of(hashes[lane], to.bit_count, reciprocal);
            places[lane] = position / 8;
            masks[lane] = 1U << position % 8;
        }
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            to.bytes[places[lane]] |= (uint8_t)masks[lane];
    }
}

typedef void lane_adder(const hl_bloom_bits *bits, uint32_t reciprocal, const hl_view keys[LANES]);

static void add_lanes_singly(const hl_bloom_bits *bits, uint32_t reciprocal, const hl_view keys[LANES])
{
    for (size_t lane = 0; lane < LANES; lane++)
        add_key(bits, reciprocal, keys[lane]);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void add_lanes_avx2(const hl_bloom_bits *bits, uint32_t reciprocal,
                                                           const hl_view keys[LANES])
{
    add_lanes(bits, reciprocal, keys);
}

__attribute__((target("avx512f"))) static void add_lanes_avx512(const hl_bloom_bits *bits, uint32_t reciprocal,
                                                                const hl_view keys[LANES])
{
    add_lanes(bits, reciprocal, keys);
}

static lane_adder *const lane_adders[] = {add_lanes_singly, add_lanes_avx2, add_lanes_avx512};

hl_bloom_kernel hl_bloom_best_kernel(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return HL_BLOOM_AVX512;
    return __builtin_cpu_supports("avx2") ? HL_BLOOM_AVX2 : HL_BLOOM_SCALAR;
}
#else
static lane_adder *const lane_adders[] = {add_lanes_singly};

hl_bloom_kernel hl_bloom_best_kernel(void)
{
    return HL_BLOOM_SCALAR;
}
#endif

void hl_bloom_set_bits(hl_bloom_kernel kernel, const hl_bloom_bits *bits, const hl_column *keys)
{
    uint32_t reciprocal = reciprocal_of(bits->bit_count);
    hl_view waiting[LANES];
    size_t count = 0;
    for (size_t row = 0; row < keys->length; row++) {
        hl_view key = hl_column_view(keys, row);
        if (key.size > LONGEST_LANE_KEY)
            add_key(bits, reciprocal, key);
        else
            waiting[count++] = key;
        if (count == LANES) {
            lane_adders[kernel](bits, reciprocal, waiting);
            count = 0;
        }
    }
    if (count < LANES / 8) {
        for (size_t lane = 0; lane < count; lane++)
            add_key(bits, reciprocal, waiting[lane]);
        return;
    }
    /* Adding a key twice changes nothing. */
    for (; count < LANES; count++)
        waiting[count] = waiting[0];
    lane_adders[kernel](bits, reciprocal, waiting);
}
