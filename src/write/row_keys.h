#ifndef HL_WRITE_ROW_KEYS_H
#define HL_WRITE_ROW_KEYS_H

/* All that can be worked out about a batch without knowing the table's files, and so on any thread. */

#include "base/intern.h"
#include "read/source.h"
#include "write/keying.h"
#include "write/writer.h"

enum {
    HL_MAX_KEY_BYTES = 32000,    /* An HFile, and so Hudi's record index, takes no longer ones. */
    HL_MAX_ORDERING_BYTES = 232, /* The key directory holds each key's ordering value. */
    HL_ROW_REJECTED = 0xff,      /* In place of a kind. */
};

struct hl_row_keys {
    hl_column keys; /* Empty if keys are generated, or are one of the batch's columns. */
    HL_VEC(hl_key_hash) hashes;
    hl_column ordering;
    HL_VEC(uint8_t) kinds;
    HL_VEC(uint8_t) effects; /* Empty if the columns say all. */
    hl_row_numbers buckets;
    hl_row_numbers partitions; /* Positions in `paths`. */
    hl_names paths;            /* NULL for a value that names no folder. */

    hl_intern identities; /* Numbered as `paths` are. */
    hl_buf scratch;
};

static inline bool hl_row_keys_is_everywhere(const hl_row_keys *keys, size_t row)
{
    return keys->effects.count && keys->effects.items[row] == HL_EFFECT_DELETE_EVERYWHERE;
}

/* What comes with a batch. Each may be NULL. */
typedef struct hl_row_extras {
    const hl_column *stored_keys; /* With `stored_paths`, where each row already is. */
    const hl_column *stored_paths;
    const uint8_t *effects;
} hl_row_extras;

HL_MUST_USE hl_status hl_row_keys_fill(hl_row_keys *keys, const hl_keying *keying, const hl_batch *rows,
                                       const hl_row_extras *extras, const hl_reject_handler *handler, hl_error *err);

/* Passes the row to the handler, or, without one, fails with the reason. */
HL_MUST_USE hl_status hl_reject_row(const hl_reject_handler *handler, size_t row, const char *reason, hl_error *err);

#endif
