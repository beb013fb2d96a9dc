#include "support/key_model.h"

key_model key_model_make(void)
{
    key_model key = {0};
    hl_vec_push(&key, (model_state){0});
    return key;
}

static void set_only_copy(model_state *state, const model_row *row)
{
    memset(state->copies, 0, sizeof state->copies);
    state->count = row != NULL;
    if (row) {
        state->copies[0] = *row;
        state->tombstone = state->is_firm = state->may_have_ghost = 0;
        state->is_used = true;
    }
}

static void force(model_state *state, const model_row *row)
{
    if (state->count)
        state->tombstone = 0;
    state->is_firm = false;
    set_only_copy(state, row->is_delete ? NULL : row);
}

static void append(model_state *state, const model_row *row)
{
    if (row->is_delete)
        return;
    HL_ASSERT(state->count < MODEL_MAX_COPIES);
    state->copies[state->count++] = *row;
    state->may_have_ghost |= state->is_used;
    state->is_used = true;
    state->is_firm = false;
}

static int order_to_reach(const model_state *state)
{
    int order = state->count ? 0 : HL_MAX(state->tombstone, state->grave);
    for (int i = 0; i < state->count; i++)
        order = HL_MAX(order, state->copies[i].order);
    return order;
}

static void merge(model_state *state, const model_rules *rules, model_row row, int commit)
{
    bool fills = rules->is_partial && state->count && !row.is_delete;
    if (rules->is_ordered && row.order < order_to_reach(state)) {
        if (fills && !state->copies[0].note)
            state->copies[0].note = row.note;
    } else if (rules->is_ordered && row.is_delete) {
        state->is_firm |= state->count && state->commit != commit && rules->logs_ordered_deletes;
        state->tombstone = row.order;
        state->grave = rules->remembers_deletes ? HL_MAX(state->grave, row.order) : 0;
        set_only_copy(state, NULL);
    } else {
        if (fills && !row.note)
            row.note = state->copies[0].note;
        force(state, &row);
    }
}

void key_model_apply(key_model *key, const model_rules *rules, model_verb verb, const model_row *row, int commit)
{
    for (size_t i = 0; i < key->count; i++) {
        model_state *state = &key->items[i];
        if (verb == MODEL_APPEND)
            append(state, row);
        else if (verb == MODEL_FORCE)
            force(state, row);
        else if (verb == MODEL_MERGE || state->count == 0 || state->commit == commit)
            merge(state, rules, *row, commit);
        if (state->count && state->copies[0].value == row->value)
            state->commit = commit;
    }
}

void key_model_drop_partition(key_model *key, int partition)
{
    for (size_t i = 0; i < key->count; i++) {
        model_state *state = &key->items[i];
        int kept = 0;
        for (int j = 0; j < state->count; j++)
            if (state->copies[j].partition != partition)
                state->copies[kept++] = state->copies[j];
        memset(state->copies + kept, 0, (size_t)(MODEL_MAX_COPIES - kept) * sizeof(model_row));
        state->count = kept;
        state->is_firm = false;
    }
}

static void add_once(key_model *key, model_state state)
{
    for (size_t i = 0; i < key->count; i++)
        if (memcmp(&key->items[i], &state, sizeof state) == 0)
            return;
    hl_vec_push(key, state);
}

void key_model_let_forget(key_model *key, bool may_be_merged)
{
    if (key->count == 1 && !key->items[0].tombstone)
        return;
    key_model next = {0};
    for (size_t i = 0; i < key->count; i++) {
        model_state state = key->items[i];
        state.is_firm &= !may_be_merged;
        add_once(&next, state);
        if (!state.is_firm) {
            state.tombstone = 0;
            add_once(&next, state);
        }
    }
    hl_vec_free(key);
    *key = next;
}

static bool has_rows(const model_state *state, const model_row *rows, int count)
{
    int found = 0;
    for (int i = 0; i < state->count; i++) {
        const model_row *copy = &state->copies[i];
        bool is_there = false;
        for (int j = 0; j < count; j++)
            is_there |=
                rows[j].value == copy->value && rows[j].note == copy->note && rows[j].partition == copy->partition;
        found += is_there;
    }
    return state->count == count && found == count;
}

bool key_model_observe(key_model *key, const model_row *rows, int count)
{
    size_t kept = 0;
    for (size_t i = 0; i < key->count; i++)
        if (has_rows(&key->items[i], rows, count))
            key->items[kept++] = key->items[i];
    if (kept)
        key->count = kept;
    return kept > 0;
}
