#include "read/settle.h"

#include "base/hot.h"
#include "read/leaders.h"

enum {
    PREFETCH_DISTANCE = 16
};

/* A record of a key run that must be looked for among the leaders. */
typedef struct seeker {
    size_t index;
    const hl_leader *likely;
} seeker;

typedef struct settler {
    const hl_merge_request *request;
    const hl_merge_rule *rule;
    hl_slice_sources *sources;
    hl_settlement *result;
    size_t first_counted; /* The first change that counts in the result's figures. */

    size_t pass;
    size_t pass_count;
    hl_leaders leaders;
    HL_VEC(seeker) seekers;
    hl_buf scratch;
} settler;

/* Lists the records of this pass, first of all, so that their leaders can be called from memory well ahead. Given
 * `marks`, those that surely have no leader are marked as kept instead. */
HL_HOT static void list_seekers(settler *self, const hl_key_run *run, uint8_t *marks)
{
    hl_vec_reserve(&self->seekers, run->count + PREFETCH_DISTANCE);
    const settler copy = *self; /* So that the stores below cannot be taken to change it. */
    const hl_key_lookup lookup = self->sources->lookup;
    const hl_key_hash *hashes = run->hashes;
    seeker *next = copy.seekers.items;
    for (size_t i = 0, count = run->count; i < count; i++) {
        hl_key_hash later = hashes[HL_MIN(i + PREFETCH_DISTANCE, count - 1)];
        __builtin_prefetch(copy.leaders.tags + hl_leaders_home(&copy.leaders, later));
        bool is_in_pass = hl_hash_to_range(hashes[i].high << 32, copy.pass_count) == copy.pass;
        is_in_pass &= hl_key_lookup_wants(&lookup, hashes[i]);
        bool is_sought = hl_leaders_may_hold(&copy.leaders, hashes[i], &next->likely) | !marks;
        if (marks)
            marks[i] |= is_in_pass & !is_sought ? HL_MARK_KEEP : 0;
        next->index = i;
        next += is_in_pass & is_sought;
    }
    self->seekers.count = (size_t)(next - copy.seekers.items);
    for (size_t i = 0; i < PREFETCH_DISTANCE; i++)
        next[i].likely = copy.leaders.items;
}

static size_t find_leader(const settler *self, const hl_key_run *run, const seeker *sought)
{
    const hl_leader *later = sought[PREFETCH_DISTANCE].likely;
    __builtin_prefetch(later);
    __builtin_prefetch(self->leaders.tags + (later - self->leaders.items));
    return hl_leaders_find(&self->leaders, run->hashes[sought->index]);
}

static bool change_wins(const settler *self, hl_record_kind kind, hl_view ordering, const hl_leader *current)
{
    if (!self->rule->orders_logs || kind == HL_RECORD_REPLACEMENT || kind == HL_RECORD_FORCED_DELETE ||
        current->kind == HL_RECORD_FORCED_DELETE || current->kind == HL_RECORD_WEAK_DELETE)
        return true;
    return hl_leaders_compare(&self->leaders, ordering, current) >= 0;
}

static bool base_wins(const settler *self, hl_view ordering, const hl_leader *current)
{
    if (!self->rule->orders_base || current->voids_base || current->kind == HL_RECORD_FORCED_DELETE ||
        current->kind == HL_RECORD_WEAK_DELETE)
        return false;
    return hl_leaders_compare(&self->leaders, ordering, current) > 0;
}

static uint32_t chain_of(const settler *self, const hl_leader *current)
{
    return (uint32_t)(self->pass * self->leaders.capacity + (size_t)(current - self->leaders.items) + 1);
}

HL_HOT static void fold_changes(settler *self, const hl_key_run *run, size_t first)
{
    hl_verdicts *verdicts = &self->result->changes;
    list_seekers(self, run, NULL);
    for (size_t turn = 0; turn < self->seekers.count; turn++) {
        size_t i = self->seekers.items[turn].index;
        size_t place = find_leader(self, run, &self->seekers.items[turn]);
        hl_leader *current = &self->leaders.items[place];
        hl_record_kind kind = run->kinds[i];
        hl_view ordering = hl_column_view(run->ordering, i);
        bool is_first = !self->leaders.tags[place];
        bool wins = is_first || change_wins(self, kind, ordering, current);
        bool follows_delete = !is_first && hl_record_is_delete(current->kind);
        if (is_first)
            hl_leaders_add(&self->leaders, place, run->hashes[i]);
        if (verdicts->chains && !hl_record_is_delete(kind) && (wins || !follows_delete))
            verdicts->chains[first + i] = chain_of(self, current);
        if (!wins)
            continue;
        verdicts->marks[first + i] =
            HL_MARK_WON | (follows_delete || kind == HL_RECORD_REPLACEMENT ? HL_MARK_VOIDS : 0);
        current->kind = kind;
        current->voids_base |= kind == HL_RECORD_REPLACEMENT;
        current->position = (uint32_t)(first + i);
        hl_leaders_set_ordering(&self->leaders, current, ordering);
    }
}

static hl_status visit(const settler *self, hl_key_outcome outcome, hl_error *err)
{
    const hl_key_visitor *visitor = self->request->visitor;
    if (outcome.kind == HL_RECORD_WEAK_DELETE)
        outcome.kind = HL_RECORD_FORCED_DELETE;
    return visitor ? visitor->visit(visitor->context, &outcome, err) : HL_OK;
}

static hl_status visit_leader(settler *self, const hl_leader *current, hl_error *err)
{
    if (!self->request->visitor)
        return HL_OK;
    self->scratch.size = 0;
    if (current->kind != HL_RECORD_FORCED_DELETE && current->kind != HL_RECORD_WEAK_DELETE) {
        hl_buf_append_be64(&self->scratch, current->ordering_head);
        hl_buf_append_view(&self->scratch, hl_leaders_tail(&self->leaders, current));
    }
    return visit(self, (hl_key_outcome){current->hash, current->kind, hl_buf_view(&self->scratch), current->met_base},
                 err);
}

/* Plain inserts can put a key in a file twice. Java applies a log record to the first and keeps the rest, so we do too;
 * a writer's row replaces all that it outranks. */
static bool is_spared_twin(const settler *self, hl_view ordering, const hl_leader *current)
{
    bool is_incoming = self->sources->incoming && current->position >= self->first_counted;
    return current->met_base && (!is_incoming || current->lost_to_base || base_wins(self, ordering, current));
}

static hl_status meet_base_row(settler *self, const hl_key_run *run, const seeker *sought, size_t first, hl_error *err)
{
    hl_verdicts *verdicts = &self->result->base;
    size_t row = first + sought->index;
    size_t place = find_leader(self, run, sought);
    hl_leader *current = &self->leaders.items[place];
    hl_view ordering = hl_column_view(run->ordering, sought->index);
    if (!self->leaders.tags[place] || is_spared_twin(self, ordering, current)) {
        verdicts->marks[row] = HL_MARK_KEEP;
        return visit(self, (hl_key_outcome){run->hashes[sought->index], HL_RECORD_ROW, ordering, true}, err);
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

HL_HOT static hl_status meet_base(settler *self, const hl_key_run *run, size_t first, hl_error *err)
{
    hl_status status = HL_OK;
    list_seekers(self, run, self->request->visitor ? NULL : self->result->base.marks + first);
    for (size_t turn = 0; status == HL_OK && turn < self->seekers.count; turn++)
        status = meet_base_row(self, run, &self->seekers.items[turn], first, err);
    return status;
}

static hl_status fold_source(settler *self, hl_record_source *source, size_t position, hl_error *err)
{
    hl_key_run run = {0};
    size_t first = 0;
    do {
        hl_status status = hl_key_reader_next(&self->sources->keys, source, first, &run, err);
        if (status == HL_OK && source == self->sources->base)
            status = meet_base(self, &run, first, err);
        else if (status == HL_OK)
            fold_changes(self, &run, position + first);
        if (status != HL_OK)
            return status;
        first += run.count;
    } while (run.count);
    if (first != source->count)
        return hl_fail(err, HL_CORRUPT, "a file or block holds %zu records, and says that it holds %zu", first,
                       source->count);
    return HL_OK;
}

static void crown(settler *self, const hl_leader *current)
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

static hl_status crown_group(settler *self, size_t group, hl_error *err)
{
    hl_status status = HL_OK;
    for (uint16_t used = ~hl_leaders_tagged(&self->leaders, group, 0); status == HL_OK && used; used &= used - 1) {
        const hl_leader *current = &self->leaders.items[group + (size_t)__builtin_ctz(used)];
        crown(self, current);
        if (!current->met_base)
            status = visit_leader(self, current, err);
    }
    return status;
}

static void drop_chains_of_deleted_keys(settler *self)
{
    uint32_t *chains = self->result->changes.chains;
    size_t first = chain_of(self, self->leaders.items);
    for (size_t i = 0; chains && i < self->sources->change_count; i++)
        if (chains[i] >= first && hl_record_is_delete(self->leaders.items[chains[i] - first].kind))
            chains[i] = 0;
}

static hl_status run_pass(settler *self, hl_error *err)
{
    hl_slice_sources *sources = self->sources;
    if (self->pass)
        hl_leaders_clear(&self->leaders);

    hl_status status = HL_OK;
    size_t position = 0;
    for (size_t i = 0; status == HL_OK && i < sources->changes.count; position += sources->changes.items[i++]->count)
        if (!sources->changes.items[i]->is_unkeyed)
            status = fold_source(self, sources->changes.items[i], position, err);
    if (status == HL_OK && self->result->base.marks)
        status = fold_source(self, sources->base, 0, err);

    for (size_t group = 0; status == HL_OK && group < self->leaders.capacity; group += HL_LEADER_GROUP)
        status = crown_group(self, group, err);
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
    size_t bytes_per_key = hl_leaders_bytes_per_key(has_tails);
    self->pass_count = keyed_count * bytes_per_key / HL_MAX(self->request->memory_bytes, 64 * HL_KIB) + 1;
    self->leaders = hl_leaders_make(keyed_count / self->pass_count);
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
            out->chain_count = self.pass_count * self.leaders.capacity + 1;
            out->base.chains = hl_alloc(base_count, sizeof(uint32_t));
            out->changes.chains = hl_alloc(sources->change_count, sizeof(uint32_t));
        }
        for (; status == HL_OK && self.pass < self.pass_count; self.pass++)
            status = run_pass(&self, err);
    }
    out->rows += count_kept(out->changes.marks, sources->change_count);
    out->rows += out->base.marks ? count_kept(out->base.marks, base_count) : base_count;
    hl_leaders_free(&self.leaders);
    hl_vec_free(&self.seekers);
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
