#ifndef HL_READ_SLICES_H
#define HL_READ_SLICES_H

#include "read/snapshot.h"

/* Fills `out`, which is empty, with the file slices that a scan of the snapshot must read, by partition and file id.
 * Partitions are listed in parallel, and those that cannot meet the predicates not at all. */
HL_MUST_USE hl_status hl_snapshot_list_slices(const hl_snapshot *snapshot, const hl_predicate *predicates,
                                              size_t predicate_count, hl_file_slices *out, hl_error *err);

/* Takes `slice`, and appends as much of it as this kind of query reads. */
void hl_snapshot_add_slice(const hl_snapshot *snapshot, hl_file_slice *slice, hl_file_slices *out);

#endif
