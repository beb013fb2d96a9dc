#ifndef HL_WRITE_KEY_RULES_H
#define HL_WRITE_KEY_RULES_H

/* What becomes of one row, given what is known of its key. */

#include "write/index.h"

typedef struct hl_routed_row {
    uint32_t position; /* In its batch. */
    hl_record_kind kind;
    hl_key_hash hash;
    hl_view ordering;
    hl_partition *partition;
    uint32_t bucket;
} hl_routed_row;

/* Adds the row to the `picked` rows of each group that must hear of it, and counts it as applied or stale. */
HL_MUST_USE hl_status hl_route_row(hl_index *index, const hl_routed_row *row, hl_error *err);

/* The same for a delete whose `partition` is not known. Every partition must have been examined. */
HL_MUST_USE hl_status hl_route_everywhere(hl_index *index, hl_routed_row row, hl_error *err);

#endif
