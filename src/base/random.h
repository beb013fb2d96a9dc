#ifndef HL_BASE_RANDOM_H
#define HL_BASE_RANDOM_H

#include <stdint.h>

/* A small seeded generator (SplitMix64), for generated data and tests. Any seed will do. */
typedef struct hl_random {
    uint64_t state;
} hl_random;

static inline uint64_t hl_random_next(hl_random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
}

static inline uint64_t hl_random_below(hl_random *random, uint64_t limit)
{
    return hl_random_next(random) % limit;
}

enum {
    HL_UUID_LENGTH = 36
};

/* A version 4 UUID in lower case, from the given bits. Terminated. */
void hl_uuid_from_bits(uint64_t high, uint64_t low, char out[HL_UUID_LENGTH + 1]);

/* The same from the system's entropy. */
void hl_uuid_new(char out[HL_UUID_LENGTH + 1]);

#endif
