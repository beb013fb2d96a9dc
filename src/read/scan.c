#include "read/scan.h"

#include <stdatomic.h>

#include "read/merge.h"
#include "read/overtaken.h"
#include "read/slice_sources.h"
#include "read/slices.h"
#include "table/partition_value.h"
#include "table/schema.h"

/* Each part reads the footer again, which is not worth it for less. */
#define MIN_PART_BYTES (4 * HL_MIB)

enum {
    PARTS_FORESEEN = 16
};

/* A slice, or some of the row groups of one that has no logs. */
typedef struct part {
    const hl_file_slice *slice;
    size_t index;
    size_t count;
} part;

struct hl_scan {
    const hl_snapshot *snapshot;
    size_t wanted_count;
    hl_field columns; /* Those wanted, and after them the commit time if only the query needs it. */
    HL_VEC(hl_predicate) predicates;
    hl_scalar earliest_commit; /* What the predicate of an incremental query borrows. */
    hl_file_slices slices;
    HL_VEC(part) parts;
    atomic_size_t next_part;
};

struct hl_scan_cursor {
    hl_scan *scan;
    const hl_file_slice *slice;
    hl_file_slices relisted; /* `slice` may lie in it. */
    hl_merge *merge;
    HL_VEC(uint32_t) selected;
};

/* No part should be more than half of a thread's fair share, so that the threads finish together. Under
 * predicates most parts may turn out to be no work, so they are smaller. */
static void divide(hl_scan *scan)
{
    size_t threads = scan->snapshot->runtime->threads;
    uint64_t total = 0;
    for (size_t i = 0; i < scan->slices.count; i++)
        total += scan->slices.items[i].base.size + hl_file_slice_log_bytes(&scan->slices.items[i]);
    uint64_t part_bytes = HL_MAX(total / ((scan->predicates.count ? 5 : 2) * threads), MIN_PART_BYTES);
    for (size_t i = 0; i < scan->slices.count; i++) {
        const hl_file_slice *slice = &scan->slices.items[i];
        size_t count = threads > 1 && slice->logs.count == 0 ? HL_MAX(slice->base.size / part_bytes, 1) : 1;
        /* The parts of a file take its row groups in turn, so more of them would only read its footer more often. */
        count = scan->predicates.count ? HL_MIN(count, threads) : count;
        for (size_t index = 0; index < count; index++)
            hl_vec_push(&scan->parts, (part){slice, index, count > 1 ? count : 0});
    }
}

hl_status hl_scan_open(const hl_snapshot *snapshot, const hl_field *wanted, const hl_predicate *predicates,
                       size_t predicate_count, hl_scan **out, hl_error *err)
{
    hl_scan *scan = hl_new(hl_scan);
    scan->snapshot = snapshot;
    scan->wanted_count = wanted->child_count;
    scan->columns = hl_field_copy(wanted);
    /* In the files, a dropped column is all nulls, which says nothing of its value. */
    for (size_t i = 0; i < predicate_count; i++)
        if (!hl_partition_column_is_dropped(snapshot->table, predicates[i].column))
            hl_vec_push(&scan->predicates, predicates[i]);
    if (snapshot->is_incremental) {
        hl_vec_push(&scan->predicates, hl_changes_predicate(&snapshot->changes, &scan->earliest_commit));
        if (!hl_field_child(wanted, hl_meta_names[HL_META_COMMIT_TIME]))
            hl_field_add(&scan->columns, hl_field_copy(&snapshot->schema.children[HL_META_COMMIT_TIME]));
    }
    hl_status status = hl_snapshot_list_slices(snapshot, predicates, predicate_count, &scan->slices, err);
    if (status == HL_OK)
        divide(scan);
    else
        hl_scan_free(scan);
    *out = status == HL_OK ? scan : NULL;
    return status;
}

size_t hl_scan_parts(const hl_scan *scan)
{
    return scan->parts.count;
}

void hl_scan_free(hl_scan *scan)
{
    if (!scan)
        return;
    hl_field_free(&scan->columns);
    hl_vec_free(&scan->predicates);
    hl_file_slices_free(&scan->slices);
    hl_vec_free(&scan->parts);
    free(scan);
}

hl_scan_cursor *hl_scan_cursor_new(hl_scan *scan)
{
    hl_scan_cursor *cursor = hl_new(hl_scan_cursor);
    cursor->scan = scan;
    return cursor;
}

/* In layout 1 a slice holds the logs of unfinished writes too, and a rollback may have removed one since the listing.
 */
static bool is_listed_again(hl_scan_cursor *cursor)
{
    const hl_snapshot *snapshot = cursor->scan->snapshot;
    const hl_file_slice *before = cursor->slice;
    hl_file_slices now = {0};
    hl_error ignored; /* The missing file is then reported. */
    bool is_listed = !snapshot->table->dialect.has_completion_times && before->logs.count &&
                     hl_file_view_latest(snapshot->view, before->partition, &now, &ignored) == HL_OK &&
                     hl_snapshot_check_not_overtaken(snapshot, &ignored) == HL_OK;
    for (const hl_file_slice *at = now.items; is_listed && at != now.items + now.count; at++)
        if (strcmp(at->file_id, before->file_id) == 0 && !at->base.name == !before->base.name &&
            hl_time_compare(&at->base_instant, &before->base_instant) == 0)
            cursor->slice = at;
    bool has_changed = cursor->slice != before;
    hl_file_slices_free(has_changed ? &cursor->relisted : &now);
    if (has_changed)
        cursor->relisted = now;
    return has_changed;
}

/* Leaves the cursor without a merge if no part is left. */
static hl_status take_part(hl_scan_cursor *cursor, hl_error *err)
{
    hl_scan *scan = cursor->scan;
    const hl_snapshot *snapshot = scan->snapshot;
    size_t index = atomic_fetch_add(&scan->next_part, 1);
    if (index >= scan->parts.count)
        return HL_OK;
    for (size_t i = index; i < HL_MIN(index + PARTS_FORESEEN, scan->parts.count); i++)
        hl_slice_foresee(snapshot->table->storage, scan->parts.items[i].slice);
    const part *taken = &scan->parts.items[index];
    cursor->slice = taken->slice;
    hl_merge_request request = {
        .table = snapshot->table,
        .timeline = &snapshot->timeline,
        .as_of = hl_snapshot_as_of(snapshot),
        .slice = taken->slice,
        .stored = &snapshot->schema,
        .wanted = &scan->columns,
        .predicates = scan->predicates.items,
        .predicate_count = scan->predicates.count,
        .part = taken->index,
        .part_count = taken->count,
        .memory_bytes =
            hl_runtime_share(snapshot->runtime, HL_SHARE_MERGE) / HL_MIN(snapshot->runtime->threads, scan->parts.count),
    };
    hl_status status = hl_merge_open(&request, &cursor->merge, err);
    if (status != HL_NOT_FOUND || !is_listed_again(cursor))
        return status;
    request.slice = cursor->slice;
    return hl_merge_open(&request, &cursor->merge, err);
}

static void keep_changed_rows(hl_scan_cursor *cursor, hl_batch *rows)
{
    const hl_scan *scan = cursor->scan;
    const hl_column *times = &rows->children[hl_field_index(&scan->columns, hl_meta_names[HL_META_COMMIT_TIME])];
    hl_vec_reserve(&cursor->selected, rows->length);
    size_t count = hl_changes_select(&scan->snapshot->changes, times, cursor->selected.items);
    if (rows->child_count > scan->wanted_count)
        hl_column_free(&rows->children[--rows->child_count]);
    if (count < rows->length)
        hl_column_keep_rows(rows, cursor->selected.items, count);
}

/* Some writers store the column all the same, and then it is the better witness. */
static hl_status fill_dropped_columns(const hl_scan_cursor *cursor, hl_batch *rows, hl_error *err)
{
    const hl_table *table = cursor->scan->snapshot->table;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < rows->child_count; i++) {
        const hl_field *field = &cursor->scan->columns.children[i];
        hl_column *column = &rows->children[i];
        if (!hl_partition_column_is_dropped(table, field->name) || column->null_count < rows->length)
            continue;
        hl_column_free(column);
        *column = hl_column_make(field);
        status = hl_partition_append_value(table, cursor->slice->partition, field, rows->length, column, err);
    }
    return status;
}

hl_status hl_scan_cursor_next(hl_scan_cursor *cursor, hl_batch *out, hl_error *err)
{
    for (;;) {
        hl_column_free(out);
        hl_status status = cursor->merge ? HL_OK : take_part(cursor, err);
        if (status != HL_OK || !cursor->merge)
            return status;
        status = hl_merge_next(cursor->merge, out, err);
        if (status != HL_OK)
            return status;
        if (out->length == 0) {
            hl_merge_free(cursor->merge);
            cursor->merge = NULL;
        } else if (cursor->scan->snapshot->is_incremental) {
            keep_changed_rows(cursor, out);
        }
        if (out->length > 0)
            return fill_dropped_columns(cursor, out, err);
    }
}

void hl_scan_cursor_free(hl_scan_cursor *cursor)
{
    if (!cursor)
        return;
    hl_merge_free(cursor->merge);
    hl_file_slices_free(&cursor->relisted);
    hl_vec_free(&cursor->selected);
    free(cursor);
}
