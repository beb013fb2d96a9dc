#include "write/pending.h"

#include "columns/flat.h"

static hl_batch make_chunk(const hl_batch *rows)
{
    hl_batch chunk = {
        .type = HL_TYPE_STRUCT, .children = hl_alloc(HL_PENDING_PARTS, sizeof chunk), .child_count = HL_PENDING_PARTS};
    chunk.children[HL_PENDING_DATA] = hl_column_make_like(rows);
    chunk.children[HL_PENDING_KEYS] = hl_column_of(HL_TYPE_STRING);
    chunk.children[HL_PENDING_HASHES] = hl_column_of(HL_TYPE_DECIMAL); /* For its 16 bytes. */
    chunk.children[HL_PENDING_ORDERING] = hl_column_of(HL_TYPE_BINARY);
    chunk.children[HL_PENDING_KINDS] = hl_column_of(HL_TYPE_BOOLEAN);
    return chunk;
}

static hl_pending_chunk *chunk_with_room(hl_pending *pending, const hl_batch *rows, size_t count)
{
    hl_pending_chunk *last = pending->chunks.count ? &pending->chunks.items[pending->chunks.count - 1] : NULL;
    bool is_in_memory = last && last->batch.children;
    if (is_in_memory && last->rows + count <= HL_BATCH_ROWS && hl_column_bytes(&last->batch) < HL_BATCH_BYTES)
        return last;
    hl_batch batch = make_chunk(rows);
    if (is_in_memory)
        hl_column_reserve_like(&batch, &last->batch, 1);
    hl_vec_push(&pending->chunks, (hl_pending_chunk){.batch = batch});
    return &pending->chunks.items[pending->chunks.count - 1];
}

void hl_pending_add(hl_pending *pending, const hl_keying *keying, const hl_batch *rows, const hl_row_keys *keys,
                    const hl_row_numbers *picked, hl_view kinds)
{
    hl_pending_chunk *chunk = chunk_with_room(pending, rows, picked->count);
    hl_column *parts = chunk->batch.children;
    size_t bytes_before = chunk->rows ? hl_column_bytes(&chunk->batch) : 0;
    hl_column_append_rows(&parts[HL_PENDING_DATA], rows, picked->items, picked->count);
    if (keys->keys.length)
        hl_column_append_rows(&parts[HL_PENDING_KEYS], &keys->keys, picked->items, picked->count);
    if (keying->settings->merges_by_key) {
        const hl_column hashes = {.type = HL_TYPE_DECIMAL, .values.data = (char *)keys->hashes.items};
        hl_column_append_rows(&parts[HL_PENDING_HASHES], &hashes, picked->items, picked->count);
        hl_column_append_rows(&parts[HL_PENDING_ORDERING], &keys->ordering, picked->items, picked->count);
        hl_buf_append_view(&parts[HL_PENDING_KINDS].values, kinds);
    }
    chunk->rows += picked->count;
    chunk->batch.length = chunk->rows;
    pending->rows += picked->count;
    pending->bytes += hl_column_bytes(&chunk->batch) - bytes_before;
}

void hl_pending_expect(hl_pending *pending, size_t bytes)
{
    hl_pending_chunk *first = pending->chunks.items;
    double times = HL_MIN((double)HL_MIN(bytes, HL_BATCH_BYTES) / (double)pending->bytes,
                          (double)HL_BATCH_ROWS / (double)pending->rows);
    if (times > 1)
        hl_column_reserve_like(&first->batch, &first->batch, times - 1);
}

hl_status hl_pending_spill(hl_pending *pending, hl_spill *spill, hl_error *err)
{
    hl_buf flat = {0};
    hl_status status = HL_OK;
    for (size_t i = pending->chunks.count; status == HL_OK && i > 0 && pending->chunks.items[i - 1].batch.children;
         i--) {
        hl_pending_chunk *chunk = &pending->chunks.items[i - 1];
        flat.size = 0;
        hl_column_flatten(&chunk->batch, &flat);
        hl_column_free(&chunk->batch);
        chunk->spill_offset = spill->size;
        chunk->spill_size = flat.size;
        status = hl_spill_append(spill, hl_buf_view(&flat), err);
    }
    pending->bytes = 0;
    hl_buf_free(&flat);
    return status;
}

hl_status hl_pending_load(const hl_pending *pending, size_t chunk, const hl_spill *spill, hl_buf *scratch,
                          hl_batch *out, hl_error *err)
{
    const hl_pending_chunk *wanted = &pending->chunks.items[chunk];
    hl_column_free(out);
    if (wanted->batch.children) {
        *out = hl_column_borrow(&wanted->batch);
        return HL_OK;
    }
    hl_status status = hl_spill_read(spill, wanted->spill_offset, hl_buf_reserve(scratch, wanted->spill_size),
                                     wanted->spill_size, err);
    if (status == HL_OK)
        *out = hl_column_unflatten(hl_view_at(scratch->data, wanted->spill_size));
    return status;
}

hl_key_run hl_pending_key_run(const hl_batch *chunk)
{
    const hl_column *parts = chunk->children;
    if (!parts)
        return (hl_key_run){0};
    return (hl_key_run){chunk->length, (const hl_key_hash *)(const void *)parts[HL_PENDING_HASHES].values.data,
                        &parts[HL_PENDING_ORDERING], (const uint8_t *)parts[HL_PENDING_KINDS].values.data};
}

const hl_column *hl_pending_keys(const hl_batch *chunk, const hl_keying *keying)
{
    ptrdiff_t column = hl_keying_key_column(keying);
    if (chunk->children[HL_PENDING_KEYS].length)
        return &chunk->children[HL_PENDING_KEYS];
    return column < 0 ? NULL : &chunk->children[HL_PENDING_DATA].children[column];
}

void hl_pending_free(hl_pending *pending)
{
    for (size_t i = 0; i < pending->chunks.count; i++)
        hl_column_free(&pending->chunks.items[i].batch);
    hl_vec_free(&pending->chunks);
    *pending = (hl_pending){0};
}
