#ifndef HL_WRITE_PENDING_H
#define HL_WRITE_PENDING_H

/* The rows that are bound for one file group in the next commit, in the order that they came. */

#include "base/local_file.h"
#include "table/timeline.h"
#include "write/row_keys.h"

/* The children of a chunk's batch. */
typedef enum hl_pending_part {
    HL_PENDING_DATA, /* A batch of the table's columns. */
    HL_PENDING_KEYS, /* Empty where hl_row_keys has none. */
    HL_PENDING_HASHES,
    HL_PENDING_ORDERING,
    HL_PENDING_KINDS, /* One byte a row in `values`, and no length. */
    HL_PENDING_PARTS,
} hl_pending_part;

typedef struct hl_pending_chunk {
    hl_batch batch; /* Zeroed once it is spilled. */
    size_t rows;
    uint64_t spill_offset;
    size_t spill_size;
} hl_pending_chunk;

/* A zeroed one is empty. */
typedef struct hl_pending {
    HL_VEC(hl_pending_chunk) chunks;
    size_t rows;
    size_t bytes; /* In memory. */
} hl_pending;

/* Copies the rows at these positions, with the kinds that routing gave them. */
void hl_pending_add(hl_pending *pending, const hl_keying *keying, const hl_batch *rows, const hl_row_keys *keys,
                    const hl_row_numbers *picked, hl_view kinds);

/* After the first rows: makes room for about this much in all, as growing by small steps is dear. */
void hl_pending_expect(hl_pending *pending, size_t bytes);

/* Moves all that is in memory to the end of `spill`. */
HL_MUST_USE hl_status hl_pending_spill(hl_pending *pending, hl_spill *spill, hl_error *err);

/* Replaces *out, freeing what it held, by a chunk's batch, which borrows from the chunk or from `scratch`. */
HL_MUST_USE hl_status hl_pending_load(const hl_pending *pending, size_t chunk, const hl_spill *spill, hl_buf *scratch,
                                      hl_batch *out, hl_error *err);

/* Borrows from a loaded chunk whose rows merge by key; empty for a zeroed one. */
hl_key_run hl_pending_key_run(const hl_batch *chunk);

/* The record keys of a chunk's rows; NULL if they are generated. */
const hl_column *hl_pending_keys(const hl_batch *chunk, const hl_keying *keying);

void hl_pending_free(hl_pending *pending);

#endif
