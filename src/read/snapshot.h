#ifndef HL_READ_SNAPSHOT_H
#define HL_READ_SNAPSHOT_H

/* The inside of hl_snapshot. Private to this room. */

#include "read/changes.h"
#include "read/query.h"
#include "read/scan.h"

struct hl_snapshot {
    const hl_runtime *runtime; /* Borrowed. */
    hl_table *table;
    hl_timeline timeline; /* Commits that completed too late for the query are shown as still in flight. */
    hl_time as_of;        /* Not set for the present. */
    hl_field schema;
    hl_file_view *view;
    bool is_read_optimized;
    bool is_incremental;
    hl_metadata_use metadata_use;
    hl_changes changes;
};

/* A snapshot of nothing yet: the caller sets what it is of, and then calls hl_snapshot_plan. */
HL_MUST_USE hl_status hl_snapshot_load(hl_storage *storage, const hl_runtime *runtime, hl_snapshot **out,
                                       hl_error *err);

/* Sets what a loaded snapshot is of. */
HL_MUST_USE hl_status hl_snapshot_set_query(hl_snapshot *snapshot, const hl_query *query, hl_error *err);

/* Reads the schema, and what the timeline says of the files. */
HL_MUST_USE hl_status hl_snapshot_plan(hl_snapshot *snapshot, hl_error *err);

/* NULL for the present. */
static inline const hl_time *hl_snapshot_as_of(const hl_snapshot *snapshot)
{
    return hl_time_is_set(&snapshot->as_of) ? &snapshot->as_of : NULL;
}

#endif
