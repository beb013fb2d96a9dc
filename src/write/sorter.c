#include "write/sorter.h"

#include "read/ordering.h"
#include "write/sort_merge.h"

enum {
    FAN_IN = 64,
    LARGEST_RUN_BYTES = 1 << 29, /* Far from the limit of a column's offsets. */
};

typedef struct place {
    uint64_t head; /* Of the key, past what all keys share. It settles most comparisons. */
    uint32_t row;
} place;

struct hl_sorter {
    const hl_field_paths *by;
    const atomic_bool *is_cancelled;
    size_t run_bytes;
    size_t spilled_batch_bytes;

    hl_batch held; /* Keyed, and not yet spilled. */
    HL_VEC(uint32_t) order;
    size_t given; /* Of `order`. */
    bool is_giving;

    hl_sort_runs runs;
    hl_sort_merge *merge;
};

hl_sorter *hl_sorter_new(const hl_field_paths *by, size_t memory_bytes, const atomic_bool *is_cancelled)
{
    hl_sorter *sorter = hl_new(hl_sorter);
    /* Halves, as a growing buffer may be twice its content. */
    *sorter = (hl_sorter){.by = by,
                          .is_cancelled = is_cancelled,
                          .run_bytes = HL_MIN(memory_bytes / 2, LARGEST_RUN_BYTES),
                          .spilled_batch_bytes = HL_MIN(memory_bytes / 2 / FAN_IN + 1, HL_BATCH_BYTES)};
    return sorter;
}

static void append_keys(const hl_field_paths *by, const hl_batch *rows, size_t first, hl_column *keys)
{
    for (size_t row = first; row < rows->length; row++) {
        for (size_t i = 0; i < by->count; i++) {
            hl_scalar value = hl_field_path_value(&by->items[i], rows, row);
            hl_buf_append_byte(&keys->values, !value.is_null);
            (void)hl_ordering_append(by->items[i].field, &value, &keys->values);
        }
        hl_column_end_bytes(keys);
    }
}

static size_t shared_prefix_size(const hl_column *keys)
{
    hl_view first = hl_column_view(keys, 0);
    for (size_t row = 1; row < keys->length; row++) {
        hl_view key = hl_column_view(keys, row);
        size_t shared = 0;
        while (shared < first.size && shared < key.size && key.data[shared] == first.data[shared])
            shared++;
        first.size = shared;
    }
    return first.size;
}

static int compare_places(const void *left, const void *right, void *keys)
{
    const place *a = left;
    const place *b = right;
    if (a->head != b->head)
        return a->head < b->head ? -1 : 1;
    int order = hl_view_compare(hl_column_view(keys, a->row), hl_column_view(keys, b->row));
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static void order_held(hl_sorter *sorter)
{
    hl_column *keys = &sorter->held.children[HL_SORT_KEYS];
    size_t shared = shared_prefix_size(keys);
    place *places = hl_realloc(NULL, keys->length, sizeof *places);
    for (uint32_t row = 0; row < keys->length; row++) {
        hl_view key = hl_column_view(keys, row);
        places[row] = (place){hl_ordering_head(hl_view_at(key.data + shared, key.size - shared)), row};
    }
    qsort_r(places, keys->length, sizeof *places, compare_places, keys);
    sorter->order.count = sorter->given = 0;
    for (size_t i = 0; i < keys->length; i++)
        hl_vec_push(&sorter->order, places[i].row);
    free(places);
}

/* Appends the next rows of `from`, which is `held` or a child of it. */
static void give_held(hl_sorter *sorter, const hl_batch *from, size_t limit, size_t bytes, hl_batch *out)
{
    size_t fitting = bytes * from->length / (hl_column_bytes(from) + 1) + 1;
    size_t count = HL_MIN(HL_MIN(limit, fitting), sorter->order.count - sorter->given);
    hl_column_append_rows(out, from, sorter->order.items + sorter->given, count);
    sorter->given += count;
}

static hl_status spill_held(hl_sorter *sorter, hl_error *err)
{
    hl_batch keyed = hl_column_make_like(&sorter->held);
    hl_status status = HL_OK;
    order_held(sorter);
    while (status == HL_OK && sorter->given < sorter->order.count) {
        hl_column_truncate(&keyed, 0);
        give_held(sorter, &sorter->held, SIZE_MAX, sorter->spilled_batch_bytes, &keyed);
        status = hl_sort_runs_append(&sorter->runs, &keyed, err);
    }
    hl_sort_runs_end_run(&sorter->runs);
    hl_column_truncate(&sorter->held, 0);
    hl_column_free(&keyed);
    return status;
}

static hl_status check_cancelled(const hl_sorter *sorter, hl_error *err)
{
    return sorter->is_cancelled && *sorter->is_cancelled ? hl_fail(err, HL_CANCELLED, "stopped while sorting") : HL_OK;
}

hl_status hl_sorter_add(hl_sorter *sorter, const hl_batch *rows, hl_error *err)
{
    HL_ASSERT(!sorter->is_giving);
    hl_batch *held = &sorter->held;
    if (!held->children) {
        *held = (hl_batch){
            .type = HL_TYPE_STRUCT, .children = hl_alloc(HL_SORT_PARTS, sizeof *held), .child_count = HL_SORT_PARTS};
        held->children[HL_SORT_ROWS] = hl_column_make_like(rows);
        held->children[HL_SORT_KEYS] = hl_column_of(HL_TYPE_BINARY);
    }
    hl_batch *all = &held->children[HL_SORT_ROWS];
    for (size_t i = 0; i < rows->child_count; i++) {
        const hl_column *column = &rows->children[i];
        if (column->length == rows->length)
            hl_column_append_range(&all->children[i], column, 0, rows->length);
        else
            hl_column_append_repeated(&all->children[i], hl_column_view(column, 0), rows->length);
    }
    all->length += rows->length;
    append_keys(sorter->by, all, held->length, &held->children[HL_SORT_KEYS]);
    held->length = all->length;

    hl_status status = check_cancelled(sorter, err);
    bool is_full = hl_column_bytes(held) + held->length * sizeof(place) > sorter->run_bytes;
    return status == HL_OK && is_full && held->length ? spill_held(sorter, err) : status;
}

/* Merges neighbours, so that equal rows stay in order. */
static hl_status reduce_runs(hl_sorter *sorter, hl_error *err)
{
    hl_sort_runs longer = {0};
    hl_batch keyed = {0};
    hl_status status = HL_OK;
    size_t count = sorter->runs.ends.count;
    for (size_t first = 0; status == HL_OK && first < count; first += FAN_IN) {
        hl_sort_merge *merge = hl_sort_merge_new(&sorter->runs, first, HL_MIN(FAN_IN, count - first));
        while (status == HL_OK && (status = check_cancelled(sorter, err)) == HL_OK &&
               (status = hl_sort_merge_next(merge, SIZE_MAX, sorter->spilled_batch_bytes, &keyed, err)) == HL_OK &&
               keyed.length)
            status = hl_sort_runs_append(&longer, &keyed, err);
        hl_sort_runs_end_run(&longer);
        hl_sort_merge_free(merge);
    }
    hl_column_free(&keyed);
    hl_sort_runs_free(&sorter->runs);
    sorter->runs = longer;
    return status;
}

static hl_status start_giving(hl_sorter *sorter, hl_error *err)
{
    sorter->is_giving = true;
    if (sorter->runs.ends.count == 0) {
        if (sorter->held.length)
            order_held(sorter);
        return HL_OK;
    }
    hl_status status = sorter->held.length ? spill_held(sorter, err) : HL_OK;
    hl_column_free(&sorter->held);
    hl_vec_free(&sorter->order);
    while (status == HL_OK && sorter->runs.ends.count > FAN_IN)
        status = reduce_runs(sorter, err);
    if (status == HL_OK)
        sorter->merge = hl_sort_merge_new(&sorter->runs, 0, sorter->runs.ends.count);
    return status;
}

hl_status hl_sorter_next(hl_sorter *sorter, size_t limit, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    limit = HL_MIN(limit, HL_BATCH_ROWS);
    size_t bytes = HL_MIN(sorter->run_bytes / 4 + 1, HL_BATCH_BYTES);
    hl_status status = sorter->is_giving ? HL_OK : start_giving(sorter, err);
    if (status == HL_OK && sorter->merge) {
        hl_batch keyed = {0};
        status = hl_sort_merge_next(sorter->merge, limit, bytes, &keyed, err);
        if (status == HL_OK) {
            *out = keyed.children[HL_SORT_ROWS];
            keyed.children[HL_SORT_ROWS] = (hl_column){0};
        }
        hl_column_free(&keyed);
    } else if (status == HL_OK && sorter->held.length) {
        const hl_batch *rows = &sorter->held.children[HL_SORT_ROWS];
        *out = hl_column_make_like(rows);
        give_held(sorter, rows, limit, bytes, out);
    }
    return status;
}

void hl_sorter_free(hl_sorter *sorter)
{
    if (!sorter)
        return;
    hl_sort_merge_free(sorter->merge);
    hl_sort_runs_free(&sorter->runs);
    hl_column_free(&sorter->held);
    hl_vec_free(&sorter->order);
    free(sorter);
}
