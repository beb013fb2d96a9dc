#ifndef HL_READ_KEY_LOOKUP_H
#define HL_READ_KEY_LOOKUP_H

/* A query for a few keys need not read a base file whose bloom filter lacks them, nor merge any other key. */

#include "format/parquet.h"
#include "read/merge.h"

enum {
    HL_MAX_LOOKUP_KEYS = 8
};

typedef struct hl_key_lookup {
    size_t count; /* 0 if all keys are wanted. */
    hl_key_hash hashes[HL_MAX_LOOKUP_KEYS];
    bool misses_base;
} hl_key_lookup;

/* From the request's predicates and its slice's base file. */
hl_key_lookup hl_key_lookup_plan(const hl_merge_request *request, const hl_parquet_reader *base);

static inline bool hl_key_lookup_wants(const hl_key_lookup *lookup, hl_key_hash hash)
{
    for (size_t i = 0; i < lookup->count; i++)
        if (hl_key_hash_equal(lookup->hashes[i], hash))
            return true;
    return !lookup->count;
}

#endif
