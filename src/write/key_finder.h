#ifndef HL_WRITE_KEY_FINDER_H
#define HL_WRITE_KEY_FINDER_H

/* With `--index record`, a file group's keys are read only once a row needs them. The record index says which group
 * that is, but not the stored row's ordering value, nor anything of a key whose delete is still in a log. */

#include "metadata/record_index.h"
#include "write/row_keys.h"

struct hl_index;

typedef struct hl_logged_delete {
    hl_key_hash hash;
    uint32_t group;
} hl_logged_delete;

/* A zeroed one is ready. */
typedef struct hl_key_finder {
    bool has_begun;
    size_t unread_groups;             /* At most. */
    HL_VEC(hl_logged_delete) deletes; /* In those groups, by hash. */
    uint64_t spent_bytes;             /* What the look-ups have cost, as bytes of the index. */

    hl_metadata_store *store; /* For one commit. */
    hl_record_index record_index;
} hl_key_finder;

/* Puts into the key directory all that the table holds of these rows' keys. Every partition must have been examined.
 * It reads all keys if the record index cannot be used, or once that is quicker. */
HL_MUST_USE hl_status hl_key_finder_prepare(struct hl_index *index, const hl_batch *rows, const hl_row_keys *keys,
                                            hl_error *err);

void hl_key_finder_end_commit(hl_key_finder *finder);

/* Leaves it zeroed. */
void hl_key_finder_free(hl_key_finder *finder);

#endif
