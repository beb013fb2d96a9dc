#include "write/sort_merge.h"

#include "columns/flat.h"

hl_status hl_sort_runs_append(hl_sort_runs *runs, const hl_batch *keyed, hl_error *err)
{
    runs->scratch.size = 0;
    hl_column_flatten(keyed, &runs->scratch);
    uint64_t size = runs->scratch.size;
    hl_status status = hl_spill_append(&runs->spill, hl_view_at(&size, sizeof size), err);
    return status == HL_OK ? hl_spill_append(&runs->spill, hl_buf_view(&runs->scratch), err) : status;
}

void hl_sort_runs_end_run(hl_sort_runs *runs)
{
    hl_vec_push(&runs->ends, runs->spill.size);
}

void hl_sort_runs_free(hl_sort_runs *runs)
{
    hl_spill_free(&runs->spill);
    hl_vec_free(&runs->ends);
    hl_buf_free(&runs->scratch);
}

typedef struct run {
    uint64_t offset; /* Of its next batch. */
    uint64_t end;
    hl_buf bytes;
    hl_batch keyed; /* Borrows `bytes`. */
    size_t row_bytes;
    size_t copied; /* Rows from here to `next` are picked, and not yet in the output. */
    size_t next;
    hl_view key; /* Of the row `next`. */
    uint32_t staged_at;
} run;

struct hl_sort_merge {
    const hl_spill *spill;
    run *runs;
    size_t run_count;
    HL_VEC(run *) heap;
    bool has_begun;
    HL_VEC(uint32_t) picks; /* The run of each picked row. */
    hl_batch staged;
};

hl_sort_merge *hl_sort_merge_new(const hl_sort_runs *runs, size_t first, size_t count)
{
    hl_sort_merge *merge = hl_new(hl_sort_merge);
    *merge = (hl_sort_merge){.spill = &runs->spill, .runs = hl_alloc(count, sizeof(run)), .run_count = count};
    for (size_t i = 0; i < count; i++)
        merge->runs[i] =
            (run){.offset = first + i ? runs->ends.items[first + i - 1] : 0, .end = runs->ends.items[first + i]};
    return merge;
}

static hl_status load_batch(const hl_spill *spill, run *source, hl_error *err)
{
    uint64_t size = 0;
    hl_column_free(&source->keyed);
    hl_status status = hl_spill_read(spill, source->offset, &size, sizeof size, err);
    if (status == HL_OK)
        status = hl_spill_read(spill, source->offset + sizeof size, hl_buf_reserve(&source->bytes, size), size, err);
    if (status != HL_OK)
        return status;
    source->offset += sizeof size + size;
    source->keyed = hl_column_unflatten(hl_view_at(source->bytes.data, size));
    source->row_bytes = hl_column_bytes(&source->keyed) / source->keyed.length;
    source->copied = source->next = 0;
    source->key = hl_column_view(&source->keyed.children[HL_SORT_KEYS], 0);
    return HL_OK;
}

static bool comes_first(const run *a, const run *b)
{
    int order = hl_view_compare(a->key, b->key);
    return order ? order < 0 : a < b;
}

static void sift_down(hl_sort_merge *merge, size_t at)
{
    run **heap = merge->heap.items;
    for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
        child += child + 1 < merge->heap.count && comes_first(heap[child + 1], heap[child]);
        if (comes_first(heap[at], heap[child]))
            return;
        run *moved = heap[at];
        heap[at] = heap[child];
        heap[child] = moved;
    }
}

static hl_status begin(hl_sort_merge *merge, hl_error *err)
{
    merge->has_begun = true;
    for (size_t i = 0; i < merge->run_count; i++) {
        hl_status status = load_batch(merge->spill, &merge->runs[i], err);
        if (status != HL_OK)
            return status;
        hl_vec_push(&merge->heap, &merge->runs[i]);
    }
    merge->staged = hl_column_make_like(&merge->runs[0].keyed);
    for (size_t i = merge->heap.count / 2; i-- > 0;)
        sift_down(merge, i);
    return HL_OK;
}

/* Two copies a column at a time, first of ranges and then into order, cost far less than one a row at a time. */
static void copy_picks(hl_sort_merge *merge, hl_batch *out)
{
    hl_column_truncate(&merge->staged, 0);
    for (run *source = merge->runs; source != merge->runs + merge->run_count; source++) {
        source->staged_at = (uint32_t)merge->staged.length;
        hl_column_append_range(&merge->staged, &source->keyed, source->copied, source->next - source->copied);
        source->copied = source->next;
    }
    for (size_t i = 0; i < merge->picks.count; i++)
        merge->picks.items[i] = merge->runs[merge->picks.items[i]].staged_at++;
    hl_column_append_rows(out, &merge->staged, merge->picks.items, merge->picks.count);
    merge->picks.count = 0;
}

hl_status hl_sort_merge_next(hl_sort_merge *merge, size_t limit, size_t bytes, hl_batch *out, hl_error *err)
{
    hl_column_free(out);
    hl_status status = merge->has_begun ? HL_OK : begin(merge, err);
    if (status != HL_OK)
        return status;
    *out = hl_column_make_like(&merge->staged);
    for (size_t rows = 0, taken = 0; status == HL_OK && merge->heap.count && rows < limit && taken < bytes; rows++) {
        run *least = merge->heap.items[0];
        hl_vec_push(&merge->picks, (uint32_t)(least - merge->runs));
        taken += least->row_bytes;
        if (++least->next < least->keyed.length) {
            least->key = hl_column_view(&least->keyed.children[HL_SORT_KEYS], least->next);
        } else if (least->offset < least->end) {
            copy_picks(merge, out);
            status = load_batch(merge->spill, least, err);
        } else {
            merge->heap.items[0] = merge->heap.items[--merge->heap.count];
        }
        sift_down(merge, 0);
    }
    if (merge->picks.count)
        copy_picks(merge, out);
    return status;
}

void hl_sort_merge_free(hl_sort_merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->run_count; i++) {
        hl_column_free(&merge->runs[i].keyed);
        hl_buf_free(&merge->runs[i].bytes);
    }
    free(merge->runs);
    hl_vec_free(&merge->heap);
    hl_vec_free(&merge->picks);
    hl_column_free(&merge->staged);
    free(merge);
}
