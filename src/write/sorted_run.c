#include "write/sorted_run.h"

enum {
    ENTRIES_PER_RANGE = 32,
    FILTER_BITS_PER_KEY = 12,
    TRANSFER_ENTRIES = 8192,
};

void hl_sorted_run_begin(hl_sorted_run *run, size_t count, size_t stride, size_t memory_bytes)
{
    size_t words = memory_bytes / sizeof(uint64_t);
    *run = (hl_sorted_run){.stride = stride};
    run->range_count = HL_MIN(count / ENTRIES_PER_RANGE, words / 4) + 1;
    run->filter_words = HL_MIN(count * FILTER_BITS_PER_KEY / 64, words - words / 4) + 1;
    run->filter = hl_alloc(run->filter_words, sizeof *run->filter);
    hl_vec_reserve(&run->fences, run->range_count + 1);
}

/* Four bits of one word, so that a test touches memory once. */
static uint64_t filter_bits(hl_key_hash hash)
{
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits |= UINT64_C(1) << (hash.low >> (6 * i) & 63);
    return bits;
}

static uint64_t *filter_word(const hl_sorted_run *run, hl_key_hash hash)
{
    return &run->filter[hl_hash_to_range(hash.high, run->filter_words)];
}

static hl_status flush(hl_sorted_run *run, hl_error *err)
{
    hl_status status = hl_spill_append(&run->file, hl_buf_view(&run->buffer), err);
    run->buffer.size = 0;
    return status;
}

hl_status hl_sorted_run_add(hl_sorted_run *run, const hl_key_entry *entry, size_t stride, hl_error *err)
{
    while (run->fences.count <= hl_hash_to_range(entry->hash.high, run->range_count))
        hl_vec_push(&run->fences, run->count);
    *filter_word(run, entry->hash) |= filter_bits(entry->hash);
    hl_key_entry_copy(hl_key_entry_at(hl_buf_extend(&run->buffer, run->stride), 0, 0), run->stride, entry, stride);
    return ++run->count % TRANSFER_ENTRIES == 0 ? flush(run, err) : HL_OK;
}

hl_status hl_sorted_run_finish(hl_sorted_run *run, hl_error *err)
{
    while (run->fences.count <= run->range_count)
        hl_vec_push(&run->fences, run->count);
    hl_status status = flush(run, err);
    hl_buf_free(&run->buffer);
    return status;
}

static hl_status read_entries(const hl_sorted_run *run, size_t first, size_t count, hl_buf *out, hl_error *err)
{
    return hl_spill_read(&run->file, first * run->stride, hl_buf_reserve(out, count * run->stride), count * run->stride,
                         err);
}

hl_status hl_sorted_run_find(hl_sorted_run *run, hl_key_hash hash, const hl_key_entry **out, hl_error *err)
{
    uint64_t bits = filter_bits(hash);
    *out = NULL;
    if ((*filter_word(run, hash) & bits) != bits)
        return HL_OK;
    const uint64_t *fence = &run->fences.items[hl_hash_to_range(hash.high, run->range_count)];
    size_t count = fence[1] - fence[0];
    hl_status status = read_entries(run, fence[0], count, &run->buffer, err);
    for (size_t i = 0; status == HL_OK && i < count && !*out; i++)
        if (hl_key_hash_equal(hl_key_entry_at(run->buffer.data, run->stride, i)->hash, hash))
            *out = hl_key_entry_at(run->buffer.data, run->stride, i);
    return status;
}

typedef struct run_reader {
    const hl_sorted_run *run;
    size_t next;
    hl_buf window;
    const hl_key_entry *entry; /* NULL at the end. */
} run_reader;

static hl_status advance(run_reader *reader, hl_error *err)
{
    const hl_sorted_run *run = reader->run;
    size_t within = reader->next % TRANSFER_ENTRIES;
    hl_status status = HL_OK;
    reader->entry = NULL;
    if (reader->next == run->count)
        return HL_OK;
    if (within == 0)
        status =
            read_entries(run, reader->next, HL_MIN(TRANSFER_ENTRIES, run->count - reader->next), &reader->window, err);
    reader->entry = hl_key_entry_at(reader->window.data, run->stride, within);
    reader->next++;
    return status;
}

hl_status hl_sorted_run_merge(const hl_sorted_run *older, const hl_sorted_run *newer, hl_sorted_run *out, hl_error *err)
{
    run_reader first = {.run = older};
    run_reader second = {.run = newer};
    hl_status status = advance(&first, err);
    if (status == HL_OK)
        status = advance(&second, err);
    while (status == HL_OK && (first.entry || second.entry)) {
        int order = !first.entry ? 1 : !second.entry ? -1 : hl_key_hash_compare(first.entry->hash, second.entry->hash);
        const run_reader *taken = order < 0 ? &first : &second;
        status = hl_sorted_run_add(out, taken->entry, taken->run->stride, err);
        if (status == HL_OK && order <= 0)
            status = advance(&first, err);
        if (status == HL_OK && order >= 0)
            status = advance(&second, err);
    }
    hl_buf_free(&first.window);
    hl_buf_free(&second.window);
    return status == HL_OK ? hl_sorted_run_finish(out, err) : status;
}

void hl_sorted_run_free(hl_sorted_run *run)
{
    hl_spill_free(&run->file);
    hl_vec_free(&run->fences);
    free(run->filter);
    hl_buf_free(&run->buffer);
    *run = (hl_sorted_run){0};
}
