#ifndef HL_FORMAT_BLOOM_HASH_H
#define HL_FORMAT_BLOOM_HASH_H

/* Private to the bloom filter: which bits a key sets. */

#include "columns/column.h"

/* A stored filter opens with -1, its count of hashes, one byte for their kind, and its count of bits. */
enum {
    HL_BLOOM_HEADER_BYTES = 13,
    HL_BLOOM_MURMUR_HASH = 1,
};

typedef struct hl_bloom_bits {
    uint8_t *bytes;
    uint32_t bit_count; /* At least 2, and below 2^31. */
    uint32_t hash_count;
} hl_bloom_bits;

/* Slowest first. A processor that runs one runs those before it. */
typedef enum hl_bloom_kernel {
    HL_BLOOM_SCALAR,
    HL_BLOOM_AVX2,
    HL_BLOOM_AVX512,
} hl_bloom_kernel;

hl_bloom_kernel hl_bloom_best_kernel(void);

/* MurmurHash2 as Hudi has it, which treats the last one to three bytes in a way of its own. */
uint32_t hl_bloom_hash(hl_view key, uint32_t seed);

void hl_bloom_set_bits(hl_bloom_kernel kernel, const hl_bloom_bits *bits, const hl_column *keys);

#endif
