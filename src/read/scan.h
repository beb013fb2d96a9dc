#ifndef HL_READ_SCAN_H
#define HL_READ_SCAN_H

/* Queries on a table: a snapshot fixes what is read, a scan adds columns and predicates, and any number of cursors
 * share a scan's work. */

#include "base/runtime.h"
#include "columns/predicate.h"
#include "storage/storage.h"

/* One table at one moment. Any thread may use it once it is open. */
typedef struct hl_snapshot hl_snapshot;

/* Loads the table, its timeline and schema, for the kind of query that the options of group `query` ask for: latest,
 * as of a time, incremental or read-optimized. Borrows `storage` and `runtime`, which must outlive it. */
HL_MUST_USE hl_status hl_snapshot_open(hl_storage *storage, const hl_options *options, const hl_runtime *runtime,
                                       hl_snapshot **out, hl_error *err);

/* The five meta columns, then the table's. Borrowed. */
const hl_field *hl_snapshot_schema(const hl_snapshot *snapshot);

/* Accepts NULL. */
void hl_snapshot_free(hl_snapshot *snapshot);

typedef struct hl_scan hl_scan;

/* Lists the files to read. `wanted` holds top-level columns of the snapshot's schema, in any order; with none, batches
 * still have their length. Borrows all its arguments, which must outlive it. */
HL_MUST_USE hl_status hl_scan_open(const hl_snapshot *snapshot, const hl_field *wanted, const hl_predicate *predicates,
                                   size_t predicate_count, hl_scan **out, hl_error *err);

/* How many cursors could be kept busy. */
size_t hl_scan_parts(const hl_scan *scan);

/* Accepts NULL. Its cursors go first. */
void hl_scan_free(hl_scan *scan);

/* Used by one thread at a time. Each row of the scan goes to exactly one of its cursors. */
typedef struct hl_scan_cursor hl_scan_cursor;

hl_scan_cursor *hl_scan_cursor_new(hl_scan *scan);

/* Replaces *out, freeing what it held, by the next rows; none when the scan has no more work. The caller owns them. */
HL_MUST_USE hl_status hl_scan_cursor_next(hl_scan_cursor *cursor, hl_batch *out, hl_error *err);

/* Accepts NULL. */
void hl_scan_cursor_free(hl_scan_cursor *cursor);

#endif
