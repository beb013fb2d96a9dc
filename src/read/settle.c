#include "read/settle.h"

#include "base/hot.h"
#include "base/large_table.h"
#include "read/ordering.h"

enum {
    PREFETCH_DISTANCE = 12
};

/* The change that is winning for one key. */
typedef struct leader {
    hl_key_hash hash;
    uint64_t ordering_head;
    uint32_t ordering_tail; /* Where its size and bytes are in `tails`; 0 if there is none. */
    uint32_t position;      /* Among the changes. */
    uint8_t kind;           /* Of hl_record_kind. */
    bool is_used;
    bool voids_base;
    bool met_base;
    bool lost_to_base;
} leader;

typedef struct settler {
    const hl_merge_request *request;
    const hl_merge_rule *rule;
    hl_slice_sources *sources;
    hl_settlement *result;
    size_t first_counted; /* The first change that counts in the result's figures. */

    size_t pass;
    size_t pass_count;
    leader *leaders;
    size_t capacity;
    size_t used;
    hl_buf tails;
    hl_buf scratch;
} settler;

/* Each use takes other bits of the hash. The key directory takes the top of `high`: were this table in the same order,
 * filling one from the other would pile keys up. */
static size_t home_of(const settler *self, hl_key_hash hash)
{
    return hl_hash_to_range(hash.low, self->capacity);
}

static bool is_in_pass(const settler *self, hl_key_hash hash)
{
    return hl_hash_to_range(hash.high << 32, self->pass_count) == self->pass &&
           hl_key_lookup_wants(&self->sources->lookup, hash);
}

/* The key's leader, or the free place where it belongs. */
static leader *find_leader(const settler *self, const hl_key_run *run, size_t index)
{
    if (index + PREFETCH_DISTANCE < run->count) {
        const leader *later = &self->leaders[home_of(self, run->hashes[index + PREFETCH_DISTANCE])];
        __builtin_prefetch(later);
        hl_prefetch_past(later, 2 * sizeof *later - 1);
    }
    hl_key_hash hash = run->hashes[index];
    size_t at = home_of(self, hash);
    while (self->leaders[at].is_used && !hl_key_hash_equal(self->leaders[at].hash, hash))
        at = at + 1 == self->capacity ? 0 : at + 1;
    return &self->leaders[at];
}

static hl_view tail_of(const settler *self, const leader *current)
{
    uint32_t size = 0;
    if (!current->ordering_tail)
        return hl_view_at(NULL, 0);
    memcpy(&size, self->tails.data + current->ordering_tail, sizeof size);
    return hl_view_at(self->tails.data + current->ordering_tail + sizeof size, size);
}

static int compare_with_leader(const settler *self, hl_view ordering, const leader *current)
{
    uint64_t head = hl_ordering_head(ordering);
    if (head != current->ordering_head)
        return head < current->ordering_head ? -1 : 1;
    return hl_view_compare(hl_ordering_tail(ordering), tail_of(self, current));
}

static void set_ordering(settler *self, leader *current, hl_view ordering)
{
    hl_view tail = hl_ordering_tail(ordering);
    uint32_t size = (uint32_t)tail.size;
    current->ordering_head = hl_ordering_head(ordering);
    if (size == 0) {
        current->ordering_tail = 0;
        return;
    }
    if (size > tail_of(self, current).size) {
        HL_ASSERT(self->tails.size < UINT32_MAX);
        current->ordering_tail = (uint32_t)self->tails.size;
        hl_buf_extend(&self->tails, sizeof size + size);
    }
    memcpy(self->tails.data + current->ordering_tail, &size, sizeof size);
    memcpy(self->tails.data + current->ordering_tail + sizeof size, tail.data, size);
}

static bool change_wins(const settler *self, hl_record_kind kind, hl_view ordering, const leader *current)
{
    if (!self->rule->orders_logs || kind == HL_RECORD_REPLACEMENT || kind == HL_RECORD_FORCED_DELETE ||
        current->kind == HL_RECORD_FORCED_DELETE || current->kind == HL_RECORD_WEAK_DELETE)
        return true;
    return compare_with_leader(self, ordering, current) >= 0;
}

static bool base_wins(const settler *self, hl_view ordering, const leader *current)
{
    if (!self->rule->orders_base || current->voids_base || current->kind == HL_RECORD_FORCED_DELETE ||
        current->kind == HL_RECORD_WEAK_DELETE)
        return false;
    return compare_with_leader(self, ordering, current) > 0;
}

static uint32_t chain_of(const settler *self, const leader *current)
{
    return (uint32_t)(self->pass * self->capacity + (size_t)(current - self->leaders) + 1);
}

static void fold_changes(settler *self, const hl_key_run *run, size_t first)
{
    hl_verdicts *verdicts = &self->result->changes;
    for (size_t i = 0; i < run->count; i++) {
        if (!is_in_pass(self, run->hashes[i]))
            continue;
        leader *current = find_leader(self, run, i);
        hl_record_kind kind = run->kinds[i];
        hl_view ordering = hl_column_view(run->ordering, i);
        bool wins = !current->is_used || change_wins(self, kind, ordering, current);
        bool follows_delete = current->is_used && hl_record_is_delete(current->kind);
        if (!current->is_used) {
            self->used++;
            HL_ASSERT(self->used < self->capacity);
            *current = (leader){.hash = run->hashes[i], .is_used = true};
        }
        if (verdicts->chains && !hl_record_is_delete(kind) && (wins || !follows_delete))
            verdicts->chains[first + i] = chain_of(self, current);
        if (!wins)
            continue;
        verdicts->marks[first + i] =
            HL_MARK_WON | (follows_delete || kind == HL_RECORD_REPLACEMENT ? HL_MARK_VOIDS : 0);
        current->kind = kind;
        current->voids_base |= kind == HL_RECORD_REPLACEMENT;
        current->position = (uint32_t)(first + i);
        set_ordering(self, current, ordering);
    }
}

static hl_status visit(const settler *self, hl_key_outcome outcome, hl_error *err)
{
    const hl_key_visitor *visitor = self->request->visitor;
    if (outcome.kind == HL_RECORD_WEAK_DELETE)
        outcome.kind = HL_RECORD_FORCED_DELETE;
    return visitor ? visitor->visit(visitor->context, &outcome, err) : HL_OK;
}

static hl_status visit_leader(settler *self, const leader *current, hl_error *err)
{
    if (!self->request->visitor)
        return HL_OK;
    self->scratch.size = 0;
    if (current->kind != HL_RECORD_FORCED_DELETE && current->kind != HL_RECORD_WEAK_DELETE) {
        hl_buf_append_be64(&self->scratch, current->ordering_head);
        hl_buf_append_view(&self->scratch, tail_of(self, current));
    }
    return visit(self, (hl_key_outcome){current->hash, current->kind, hl_buf_view(&self->scratch), current->met_base},
                 err);
}

static hl_status meet_base_row(settler *self, const hl_key_run *run, size_t index, size_t row, hl_error *err)
{
    hl_verdicts *verdicts = &self->result->base;
    leader *current = find_leader(self, run, index);
    hl_view ordering = hl_column_view(run->ordering, index);
    /* Plain inserts can put a key in a file twice. Java applies a log record to the first and keeps the rest, so we do
     * too; a writer's row replaces all that it outranks. */
    bool is_incoming = self->sources->incoming && current->position >= self->first_counted;
    if (!current->is_used ||
        (current->met_base && (!is_incoming || current->lost_to_base || base_wins(self, ordering, current)))) {
        verdicts->marks[row] = HL_MARK_KEEP;
        return visit(self, (hl_key_outcome){run->hashes[index], HL_RECORD_ROW, ordering, true}, err);
    }
    if (current->met_base)
        return HL_OK;

    current->met_base = true;
    current->lost_to_base = base_wins(self, ordering, current);
    if (verdicts->chains && !hl_record_is_delete(current->kind) && !current->voids_base) {
        verdicts->chains[row] = chain_of(self, current);
        verdicts->marks[row] = current->lost_to_base ? HL_MARK_WON : 0;
    } else if (current->lost_to_base) {
        verdicts->marks[row] = HL_MARK_KEEP;
    }
    if (current->lost_to_base)
        return visit(self, (hl_key_outcome){current->hash, HL_RECORD_ROW, ordering, true}, err);
    if (current->kind == HL_RECORD_FORCED_DELETE || current->kind == HL_RECORD_WEAK_DELETE)
        return visit(self, (hl_key_outcome){current->hash, HL_RECORD_FORCED_DELETE, ordering, true}, err);
    return visit_leader(self, current, err);
}

static hl_status fold_source(settler *self, hl_record_source *source, size_t position, hl_error *err)
{
    hl_key_run run = {0};
    size_t first = 0;
    do {
        hl_status status = hl_key_reader_next(&self->sources->keys, source, first, &run, err);
        if (status == HL_OK && source != self->sources->base)
            fold_changes(self, &run, position + first);
        for (size_t i = 0; status == HL_OK && source == self->sources->base && i < run.count; i++)
            if (is_in_pass(self, run.hashes[i]))
                status = meet_base_row(self, &run, i, first + i, err);
        if (status != HL_OK)
            return status;
        first += run.count;
    } while (run.count);
    if (first != source->count)
        return hl_fail(err, HL_CORRUPT, "a file or block holds %zu records, and says that it holds %zu", first,
                       source->count);
    return HL_OK;
}

static void crown(settler *self, const leader *current)
{
    hl_settlement *result = self->result;
    bool is_counted = current->position >= self->first_counted && !current->lost_to_base;
    if (hl_record_is_delete(current->kind)) {
        result->changes.marks[current->position] |= current->lost_to_base ? 0 : HL_MARK_DELETES;
        result->counts.deletes += is_counted && current->met_base;
        return;
    }
    if (result->chain_count)
        result->rows++;
    else if (!current->lost_to_base)
        result->changes.marks[current->position] |= HL_MARK_KEEP;
    result->counts.updates += is_counted && current->met_base;
    result->counts.inserts += is_counted && !current->met_base;
}

static void drop_chains_of_deleted_keys(settler *self)
{
    uint32_t *chains = self->result->changes.chains;
    size_t first = chain_of(self, self->leaders);
    for (size_t i = 0; chains && i < self->sources->change_count; i++)
        if (chains[i] >= first && hl_record_is_delete(self->leaders[chains[i] - first].kind))
            chains[i] = 0;
}

static hl_status run_pass(settler *self, hl_error *err)
{
    hl_slice_sources *sources = self->sources;
    if (self->pass)
        memset(self->leaders, 0, self->capacity * sizeof(leader));
    self->used = 0;
    self->tails.size = 0;
    hl_buf_append_byte(&self->tails, 0); /* So that no tail lies at 0. */

    hl_status status = HL_OK;
    size_t position = 0;
    for (size_t i = 0; status == HL_OK && i < sources->changes.count; position += sources->changes.items[i++]->count)
        if (!sources->changes.items[i]->is_unkeyed)
            status = fold_source(self, sources->changes.items[i], position, err);
    if (status == HL_OK && self->result->base.marks)
        status = fold_source(self, sources->base, 0, err);

    for (size_t i = 0; status == HL_OK && i < self->capacity; i++) {
        const leader *current = &self->leaders[i];
        if (current->is_used)
            crown(self, current);
        if (current->is_used && !current->met_base)
            status = visit_leader(self, current, err);
    }
    drop_chains_of_deleted_keys(self);
    return status;
}

static bool must_combine(const settler *self)
{
    bool has_partial = false;
    for (size_t i = 0; i < self->sources->changes.count; i++)
        has_partial |= self->sources->changes.items[i]->partial != NULL;
    return has_partial || self->rule->fill != HL_FILL_NOTHING;
}

/* The keys are not known yet, so this allows for every change having its own. */
static void plan_passes(settler *self, size_t keyed_count)
{
    const hl_field_paths *ordering = &self->sources->keys.ordering_fields;
    bool has_tails =
        ordering->count > 1 || (ordering->count && hl_type_width(ordering->items[0].field->type) % 16 == 0);
    size_t bytes_per_key = sizeof(leader) * 3 / 2 + (has_tails ? 32 : 0);
    self->pass_count = keyed_count * bytes_per_key / HL_MAX(self->request->memory_bytes, 64 * HL_KIB) + 1;
    self->capacity = keyed_count / self->pass_count * 3 / 2 + 64;
    self->leaders = hl_alloc_large_table(self->capacity, sizeof(leader));
}

static size_t count_kept(const uint8_t *marks, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += marks[i] & HL_MARK_KEEP;
    return kept;
}

hl_status hl_settle(const hl_merge_request *request, hl_slice_sources *sources, hl_settlement *out, hl_error *err)
{
    const hl_record_source *incoming = sources->incoming;
    size_t base_count = sources->base ? sources->base->count : 0;
    size_t plain_count = incoming && incoming->is_unkeyed ? incoming->count : 0;
    size_t keyed_count = sources->change_count - plain_count;
    settler self = {.request = request, .rule = &request->table->config.merge, .sources = sources, .result = out};
    self.first_counted = incoming ? sources->change_count - incoming->count : 0;

    *out = (hl_settlement){.changes.marks = hl_alloc(sources->change_count, 1), .counts.inserts = plain_count};
    memset(out->changes.marks + keyed_count, HL_MARK_KEEP, plain_count);
    hl_status status = HL_OK;
    if (keyed_count || request->visitor) {
        plan_passes(&self, sources->lookup.count ? sources->lookup.count : keyed_count);
        out->base.marks = base_count ? hl_alloc(base_count, 1) : NULL;
        if (must_combine(&self)) {
            out->chain_count = self.pass_count * self.capacity + 1;
            out->base.chains = hl_alloc(base_count, sizeof(uint32_t));
            out->changes.chains = hl_alloc(sources->change_count, sizeof(uint32_t));
        }
        for (; status == HL_OK && self.pass < self.pass_count; self.pass++)
            status = run_pass(&self, err);
    }
    out->rows += count_kept(out->changes.marks, sources->change_count);
    out->rows += out->base.marks ? count_kept(out->base.marks, base_count) : base_count;
    free(self.leaders);
    hl_buf_free(&self.tails);
    hl_buf_free(&self.scratch);
    return status;
}

void hl_settlement_free(hl_settlement *settlement)
{
    free(settlement->base.marks);
    free(settlement->base.chains);
    free(settlement->changes.marks);
    free(settlement->changes.chains);
    *settlement = (hl_settlement){0};
}
