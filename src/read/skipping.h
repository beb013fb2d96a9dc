#ifndef HL_READ_SKIPPING_H
#define HL_READ_SKIPPING_H

/* Leaving out the partitions and file slices in which, by the metadata table's statistics, no row meets a predicate.
 * What has no statistics stays. */

#include "columns/predicate.h"
#include "metadata/store.h"

typedef struct hl_skipping {
    hl_metadata_store *store;
    const hl_field *schema;
    const hl_predicate *predicates;
    size_t predicate_count;
} hl_skipping;

HL_MUST_USE hl_status hl_skip_partitions(const hl_skipping *skipping, hl_names *partitions, hl_error *err);
HL_MUST_USE hl_status hl_skip_slices(const hl_skipping *skipping, hl_file_slices *slices, hl_error *err);

#endif
