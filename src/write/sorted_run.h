#ifndef HL_WRITE_SORTED_RUN_H
#define HL_WRITE_SORTED_RUN_H

/* Key entries that were spilled to the local disk in hash order. Hashes are spread evenly, so their top bits say where
 * to read, and a look-up costs one small read; a filter spares most of those for keys that are not there. */

#include "base/local_file.h"
#include "write/key_entry.h"

typedef struct hl_sorted_run {
    hl_spill file;
    size_t count;
    size_t stride;
    HL_VEC(uint64_t) fences; /* The first entry of each equal range of hashes, then `count`. */
    size_t range_count;
    uint64_t *filter;
    size_t filter_words;
    hl_buf buffer;
} hl_sorted_run;

/* For at most `count` entries, keeping about `memory_bytes` to find them by. */
void hl_sorted_run_begin(hl_sorted_run *run, size_t count, size_t stride, size_t memory_bytes);

/* In rising order. `stride` is the entry's own, and no greater than the run's. */
HL_MUST_USE hl_status hl_sorted_run_add(hl_sorted_run *run, const hl_key_entry *entry, size_t stride, hl_error *err);
HL_MUST_USE hl_status hl_sorted_run_finish(hl_sorted_run *run, hl_error *err);

/* *out is NULL if the key is not there, and is borrowed until the next call. */
HL_MUST_USE hl_status hl_sorted_run_find(hl_sorted_run *run, hl_key_hash hash, const hl_key_entry **out, hl_error *err);

/* Fills and finishes `out`, which was begun, from both; `newer` wins where both have a key. */
HL_MUST_USE hl_status hl_sorted_run_merge(const hl_sorted_run *older, const hl_sorted_run *newer, hl_sorted_run *out,
                                          hl_error *err);

void hl_sorted_run_free(hl_sorted_run *run);

#endif
