#include "write/incoming.h"

#include "columns/counter.h"
#include "columns/flat.h"
#include "write/data_file.h"

typedef struct incoming {
    hl_record_source source;
    const hl_pending *pending;
    const hl_spill *spill;
    const hl_keying *keying;
    const hl_time *commit;
    const char *seqno_prefix;

    size_t next_chunk;
    size_t next_row;
    const uint8_t *marks;
    hl_batch chunk;
    hl_buf scratch;
    hl_row_numbers kept;
    size_t numbered;
} incoming;

static hl_status load_next_chunk(incoming *self, hl_error *err)
{
    hl_column_free(&self->chunk);
    if (self->next_chunk == self->pending->chunks.count)
        return HL_OK;
    return hl_pending_load(self->pending, self->next_chunk++, self->spill, &self->scratch, &self->chunk, err);
}

static hl_status keys(hl_record_source *source, size_t first, hl_key_run *out, hl_error *err)
{
    incoming *self = (incoming *)source;
    if (first == 0)
        self->next_chunk = 0;
    hl_status status = load_next_chunk(self, err);
    *out = hl_pending_key_run(&self->chunk);
    return status;
}

static hl_status start(hl_record_source *source, const hl_field *wanted, const uint8_t *marks, hl_error *err)
{
    (void)wanted;
    (void)err;
    incoming *self = (incoming *)source;
    self->next_chunk = self->next_row = 0;
    self->marks = marks;
    return HL_OK;
}

static hl_column make_seqnos(incoming *self, size_t count)
{
    if (!self->seqno_prefix) {
        hl_column null = hl_column_of(HL_TYPE_STRING);
        hl_column_append_null(&null);
        return null;
    }
    self->numbered += count;
    return hl_counter_column(hl_view_of(self->seqno_prefix), self->numbered - count, count);
}

static hl_column take(const incoming *self, const hl_column *column)
{
    if (self->kept.count == column->length)
        return hl_column_borrow(column);
    hl_column kept = hl_column_make_like(column);
    hl_column_append_rows(&kept, column, self->kept.items, self->kept.count);
    return kept;
}

static void stamp(incoming *self, hl_batch *out)
{
    const hl_batch *data = &self->chunk.children[HL_PENDING_DATA];
    const hl_column *record_keys = hl_pending_keys(&self->chunk, self->keying);
    ptrdiff_t key_column = self->chunk.children[HL_PENDING_KEYS].length ? -1 : hl_keying_key_column(self->keying);
    size_t count = HL_CARRIED_META_COUNT + data->child_count;
    hl_column *columns = hl_alloc(count, sizeof *columns);
    *out = (hl_batch){.type = HL_TYPE_STRUCT, .length = self->kept.count, .children = columns, .child_count = count};
    for (size_t i = 0; i < data->child_count; i++)
        columns[HL_CARRIED_META_COUNT + i] = take(self, &data->children[i]);

    columns[HL_META_COMMIT_TIME] = hl_column_of(HL_TYPE_STRING);
    hl_column_append_view(&columns[HL_META_COMMIT_TIME], hl_view_of(self->commit->text));
    columns[HL_META_COMMIT_SEQNO] = make_seqnos(self, self->kept.count);
    if (key_column >= 0)
        columns[HL_META_RECORD_KEY] = hl_column_borrow(&columns[HL_CARRIED_META_COUNT + key_column]);
    else /* Java generates keys in the very form of sequence numbers. */
        columns[HL_META_RECORD_KEY] =
            record_keys ? take(self, record_keys) : hl_column_borrow(&columns[HL_META_COMMIT_SEQNO]);
}

static hl_status next(hl_record_source *source, hl_batch *out, hl_error *err)
{
    incoming *self = (incoming *)source;
    hl_column_free(out);
    do {
        hl_status status = load_next_chunk(self, err);
        if (status != HL_OK || self->chunk.length == 0)
            return status;
        hl_marks_select(self->marks + self->next_row, self->chunk.length, HL_MARK_KEEP, &self->kept);
        self->next_row += self->chunk.length;
    } while (self->kept.count == 0);
    stamp(self, out);
    return HL_OK;
}

static void destroy(hl_record_source *source)
{
    incoming *self = (incoming *)source;
    hl_column_free(&self->chunk);
    hl_buf_free(&self->scratch);
    hl_vec_free(&self->kept);
    free(self);
}

hl_record_source *hl_incoming_source_new(const hl_pending *pending, const hl_spill *spill, const hl_keying *keying,
                                         const hl_time *commit, const char *seqno_prefix)
{
    incoming *self = hl_new(incoming);
    *self = (incoming){
        .pending = pending, .spill = spill, .keying = keying, .commit = commit, .seqno_prefix = seqno_prefix};
    self->source = (hl_record_source){.count = pending->rows,
                                      .is_unkeyed = !keying->settings->merges_by_key,
                                      .start = start,
                                      .next = next,
                                      .keys = keys,
                                      .destroy = destroy};
    return &self->source;
}
