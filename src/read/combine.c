#include "read/combine.h"

/* Chains are combined a range at a time, so that their records fit in memory. */
struct hl_combiner {
    const hl_merge_request *request;
    hl_slice_sources *sources;
    const hl_settlement *settlement;
    size_t range_size;
    size_t first_chain; /* Of the current range. */
    size_t end_chain;
    size_t next_chain; /* To be given out. */

    hl_batch records;   /* Those of the range, after one row of nulls. */
    uint32_t *origins;  /* For each chain and column, the record that gives its value; 0 while none does. */
    bool *is_live;      /* For each chain. */
    bool *is_spoken_of; /* For each column, by the source being read. */
    hl_row_numbers picked;
};

hl_combiner *hl_combiner_new(const hl_merge_request *request, hl_slice_sources *sources,
                             const hl_settlement *settlement)
{
    size_t columns = request->wanted->child_count;
    /* Each change may bring a base row along, and is taken to be no smaller than an incoming row of plain numbers. */
    size_t bytes = 2 * HL_MAX(sources->log_bytes, sources->change_count * 32 * request->stored->child_count);
    size_t range_count = bytes / HL_MAX(request->memory_bytes, 64 * HL_KIB) + 1;

    hl_combiner *self = hl_new(hl_combiner);
    *self = (hl_combiner){
        .request = request, .sources = sources, .settlement = settlement, .end_chain = 1, .next_chain = 1};
    self->range_size = settlement->chain_count / range_count + 1;
    self->records = hl_column_make(request->wanted);
    self->origins = hl_alloc(self->range_size * columns, sizeof *self->origins);
    self->is_live = hl_alloc(self->range_size, sizeof *self->is_live);
    self->is_spoken_of = hl_alloc(columns, sizeof *self->is_spoken_of);
    return self;
}

static bool is_gap(const hl_combiner *self, const hl_column *column, size_t record)
{
    hl_fill fill = self->request->table->config.merge.fill;
    if (fill == HL_FILL_NULLS)
        return hl_column_is_null(column, record);
    return fill == HL_FILL_UNAVAILABLE && hl_is_unavailable(column, record);
}

static void apply_record(hl_combiner *self, size_t chain, uint8_t mark, uint32_t record)
{
    size_t columns = self->records.child_count;
    uint32_t *origins = self->origins + (chain - self->first_chain) * columns;
    self->is_live[chain - self->first_chain] = true;
    if (mark & HL_MARK_VOIDS)
        memset(origins, 0, columns * sizeof *origins);
    for (size_t i = 0; i < columns; i++) {
        const hl_column *column = &self->records.children[i];
        if (self->is_spoken_of[i] &&
            (!origins[i] || (mark & HL_MARK_WON ? !is_gap(self, column, record) : is_gap(self, column, origins[i]))))
            origins[i] = record;
    }
}

static void keep_records(hl_combiner *self, const hl_batch *rows)
{
    for (size_t i = 0; i < rows->child_count; i++) {
        const hl_column *column = &rows->children[i];
        /* A writer gives a constant column as one value. */
        if (column->length == rows->length)
            hl_column_append_range(&self->records.children[i], column, 0, rows->length);
        else
            hl_column_append_repeated(&self->records.children[i], hl_column_view(column, 0), rows->length);
    }
    self->records.length += rows->length;
}

static hl_status apply_source(hl_combiner *self, hl_record_source *source, const hl_verdicts *verdicts, size_t position,
                              hl_error *err)
{
    const hl_field *wanted = self->request->wanted;
    const uint32_t *chains = verdicts->chains + position;
    uint8_t *in_range = hl_alloc(source->count, 1);
    for (size_t i = 0; i < source->count; i++)
        in_range[i] = chains[i] >= self->first_chain && chains[i] < self->end_chain ? HL_MARK_KEEP : 0;
    hl_marks_select(in_range, source->count, HL_MARK_KEEP, &self->picked);
    for (size_t i = 0; i < wanted->child_count; i++)
        self->is_spoken_of[i] = !source->partial || hl_field_child(source->partial, wanted->children[i].name);

    hl_batch rows = {0};
    size_t first_record = self->records.length;
    hl_status status = self->picked.count ? source->start(source, wanted, in_range, err) : HL_OK;
    while (status == HL_OK && self->picked.count && (status = source->next(source, &rows, err)) == HL_OK && rows.length)
        keep_records(self, &rows);
    if (status == HL_OK && self->records.length - first_record != self->picked.count)
        status = hl_fail(err, HL_CORRUPT, "a file changed while it was being read");
    for (size_t i = 0; status == HL_OK && i < self->picked.count; i++) {
        size_t at = self->picked.items[i];
        apply_record(self, chains[at], verdicts->marks[position + at], (uint32_t)(first_record + i));
    }
    hl_column_free(&rows);
    free(in_range);
    return status;
}

static hl_status combine_next_range(hl_combiner *self, hl_error *err)
{
    hl_slice_sources *sources = self->sources;
    self->first_chain = self->end_chain;
    self->end_chain = HL_MIN(self->first_chain + self->range_size, self->settlement->chain_count);
    memset(self->origins, 0, self->range_size * self->records.child_count * sizeof *self->origins);
    memset(self->is_live, 0, self->range_size * sizeof *self->is_live);
    hl_column_truncate(&self->records, 0);
    for (size_t i = 0; i < self->records.child_count; i++)
        hl_column_append_null(&self->records.children[i]);
    self->records.length = 1;

    hl_status status = HL_OK;
    size_t position = 0;
    for (size_t i = 0; status == HL_OK && i < sources->changes.count; position += sources->changes.items[i++]->count)
        status = apply_source(self, sources->changes.items[i], &self->settlement->changes, position, err);
    if (status == HL_OK && sources->base)
        status = apply_source(self, sources->base, &self->settlement->base, 0, err);
    return status;
}

static void give_out(hl_combiner *self, hl_batch *out)
{
    size_t start = self->next_chain - self->first_chain;
    size_t end = HL_MIN(start + HL_BATCH_ROWS, self->end_chain - self->first_chain);
    size_t columns = self->records.child_count;
    *out = hl_column_make_like(&self->records);
    for (size_t i = 0; i < columns; i++) {
        self->picked.count = 0;
        for (size_t chain = start; chain < end; chain++)
            if (self->is_live[chain])
                hl_vec_push(&self->picked, self->origins[chain * columns + i]);
        hl_column_append_rows(&out->children[i], &self->records.children[i], self->picked.items, self->picked.count);
    }
    for (size_t chain = start; chain < end; chain++)
        out->length += self->is_live[chain];
    self->next_chain += end - start;
}

hl_status hl_combiner_next(hl_combiner *self, hl_batch *out, hl_error *err)
{
    do {
        hl_column_free(out);
        if (self->next_chain == self->settlement->chain_count)
            return HL_OK;
        hl_status status = self->next_chain == self->end_chain ? combine_next_range(self, err) : HL_OK;
        if (status != HL_OK)
            return status;
        give_out(self, out);
    } while (out->length == 0);
    return HL_OK;
}

void hl_combiner_free(hl_combiner *self)
{
    if (!self)
        return;
    hl_column_free(&self->records);
    free(self->origins);
    free(self->is_live);
    free(self->is_spoken_of);
    hl_vec_free(&self->picked);
    free(self);
}
