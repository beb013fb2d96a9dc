#include "write/row_keys.h"

#include "base/short_text.h"
#include "read/ordering.h"

/* Each step goes down a column and only flags the rows that it cannot handle. Reasons are worked out afterwards, in
 * row order, so that the first bad row is the one reported. */
typedef struct filling {
    hl_row_keys *keys;
    const hl_keying *keying;
    const hl_batch *rows;
    const hl_column *key_column; /* NULL if rows have no keys yet. */
    bool checks_ordering;
} filling;

hl_row_keys *hl_row_keys_new(void)
{
    hl_row_keys *keys = hl_new(hl_row_keys);
    keys->keys = hl_column_of(HL_TYPE_STRING);
    keys->ordering = hl_column_of(HL_TYPE_BINARY);
    return keys;
}

void hl_row_keys_free(hl_row_keys *keys)
{
    if (!keys)
        return;
    hl_column_free(&keys->keys);
    hl_vec_free(&keys->hashes);
    hl_column_free(&keys->ordering);
    hl_vec_free(&keys->kinds);
    hl_vec_free(&keys->effects);
    hl_vec_free(&keys->buckets);
    hl_vec_free(&keys->partitions);
    hl_names_free(&keys->paths);
    hl_intern_free(&keys->identities);
    hl_buf_free(&keys->scratch);
    free(keys);
}

hl_status hl_reject_row(const hl_reject_handler *handler, size_t row, const char *reason, hl_error *err)
{
    return handler ? handler->reject(handler->context, row, reason, err) : hl_fail(err, HL_BAD_INPUT, "%s", reason);
}

static const hl_column *spell_keys(const filling *self, const hl_column *stored_keys)
{
    hl_column *keys = &self->keys->keys;
    ptrdiff_t column = hl_keying_key_column(self->keying);
    hl_column_truncate(keys, 0);
    if (stored_keys) {
        hl_column_append_range(keys, stored_keys, 0, stored_keys->length);
        return keys;
    }
    if (self->keying->key.fields.count == 0 || self->keying->settings->operation == HL_OP_DELETE_PARTITION)
        return NULL;
    if (column >= 0)
        return &self->rows->children[column];
    for (size_t row = 0; row < self->rows->length; row++) {
        (void)hl_record_key_append(&self->keying->key, self->rows, row, &keys->values);
        hl_column_end_bytes(keys);
    }
    return keys;
}

static hl_view key_of(const filling *self, size_t row)
{
    return !self->key_column || hl_column_is_null(self->key_column, row) ? hl_view_of("")
                                                                         : hl_column_view(self->key_column, row);
}

static void hash_keys(const filling *self)
{
    hl_row_keys *keys = self->keys;
    bool needs_hashes = self->keying->settings->merges_by_key;
    for (size_t row = 0; row < self->rows->length; row++) {
        hl_view key = key_of(self, row);
        if (key.size == 0 || key.size > HL_MAX_KEY_BYTES)
            keys->kinds.items[row] = HL_ROW_REJECTED;
        else if (needs_hashes)
            keys->hashes.items[row] = hl_key_hash_of(key);
    }
}

static bool find_bucket(const filling *self, size_t row)
{
    const hl_keying *keying = self->keying;
    uint32_t hash = 0;
    bool is_agreed =
        hl_bucket_hash(&keying->bucket_fields, keying->key.names_fields, self->rows, row, &self->keys->scratch, &hash);
    self->keys->buckets.items[row] = hash % (uint32_t)keying->settings->buckets;
    return is_agreed;
}

static void apply_effects(const filling *self, const uint8_t *given)
{
    hl_row_keys *keys = self->keys;
    bool flags_reach_everywhere = self->keying->settings->deletes_everywhere;
    bool has_any = false;
    hl_vec_reserve(&keys->effects, self->rows->length);
    for (size_t row = 0; (given || flags_reach_everywhere) && row < self->rows->length; row++) {
        uint8_t *effect = &keys->effects.items[row];
        *effect = given ? given[row] : HL_EFFECT_AS_FLAGGED;
        if (*effect != HL_EFFECT_AS_FLAGGED && keys->kinds.items[row] == HL_RECORD_ROW)
            keys->kinds.items[row] = HL_RECORD_DELETE;
        if (flags_reach_everywhere && keys->kinds.items[row] != HL_RECORD_ROW)
            *effect = HL_EFFECT_DELETE_EVERYWHERE;
        has_any |= *effect != HL_EFFECT_AS_FLAGGED;
    }
    keys->effects.count = has_any ? self->rows->length : 0;
}

static void check_ordering(const filling *self)
{
    hl_row_keys *keys = self->keys;
    for (size_t row = 0; row < self->rows->length; row++) {
        size_t size = hl_column_view(&keys->ordering, row).size;
        if (size == 0 && hl_row_keys_is_everywhere(keys, row) && keys->kinds.items[row] != HL_ROW_REJECTED)
            keys->kinds.items[row] = HL_RECORD_FORCED_DELETE;
        else if (size == 0 || size > HL_MAX_ORDERING_BYTES)
            keys->kinds.items[row] = HL_ROW_REJECTED;
    }
}

static char *spell_path(const filling *self, const hl_column *stored_paths, size_t row)
{
    if (stored_paths)
        return hl_text_of_view(hl_column_view(stored_paths, row));
    hl_buf path = {0};
    hl_error ignored;
    if (hl_partition_append_path(&self->keying->partition, self->rows, row, &path, &ignored) == HL_OK)
        return hl_buf_take_text(&path);
    hl_buf_free(&path);
    return NULL;
}

/* The number of a short identity that was met lately. */
typedef struct recent_identity {
    hl_short_text text;
    uint32_t size_plus_one;
    uint32_t number;
} recent_identity;

enum {
    RECENT_IDENTITIES = 256
};

static size_t number_identity(hl_intern *known, recent_identity *recents, const hl_column *identities, size_t row)
{
    hl_view identity = hl_column_view(identities, row);
    if (identity.size > HL_SHORT_TEXT_BYTES)
        return hl_intern_add(known, identity);
    hl_short_text text = hl_short_text_of(identity, identities->values.data + identities->values.size);
    recent_identity *recent = &recents[hl_short_text_hash(text, identity.size) % RECENT_IDENTITIES];
    if (!hl_short_text_equal(recent->text, text) || recent->size_plus_one != identity.size + 1)
        *recent = (recent_identity){text, (uint32_t)identity.size + 1, (uint32_t)hl_intern_add(known, identity)};
    return recent->number;
}

static void find_partitions(const filling *self, const hl_column *stored_paths)
{
    hl_row_keys *keys = self->keys;
    const hl_partition_spelling *spelling = &self->keying->partition;
    const hl_column *plain = hl_field_paths_plain_column(&spelling->fields, self->rows);
    const hl_column *identities = plain && plain->type == HL_TYPE_STRING && !spelling->time_format ? plain : NULL;
    if (stored_paths)
        identities = stored_paths;
    hl_intern_clear(&keys->identities);
    hl_names_free(&keys->paths);
    if (spelling->fields.count == 0) {
        hl_names_add(&keys->paths, "");
        memset(keys->partitions.items, 0, self->rows->length * sizeof(uint32_t));
        return;
    }
    recent_identity recents[RECENT_IDENTITIES] = {0};
    for (size_t row = 0; row < self->rows->length; row++) {
        keys->scratch.size = 0;
        if (!identities)
            hl_partition_append_identity(spelling, self->rows, row, &keys->scratch);
        size_t number = identities ? number_identity(&keys->identities, recents, identities, row)
                                   : hl_intern_add(&keys->identities, hl_buf_view(&keys->scratch));
        if (number == keys->paths.count)
            hl_vec_push(&keys->paths, spell_path(self, stored_paths, row));
        keys->partitions.items[row] = (uint32_t)number;
        if (!keys->paths.items[number] && !hl_row_keys_is_everywhere(keys, row))
            keys->kinds.items[row] = HL_ROW_REJECTED;
    }
}

static bool may_lack_required(const hl_field *field, const hl_column *column)
{
    bool may_lack = !field->nullable && column->null_count;
    for (size_t i = 0; !may_lack && i < field->child_count; i++)
        may_lack = may_lack_required(&field->children[i], &column->children[i]);
    return may_lack;
}

/* A field, at any depth, that the schema requires and the row leaves null; or NULL. */
static const hl_field *find_lacking(const hl_field *field, const hl_column *column, size_t row)
{
    if (hl_column_is_null(column, row))
        return field->nullable ? NULL : field;
    const hl_field *lacking = NULL;
    if (hl_type_is_repeated(field->type)) {
        for (size_t i = hl_column_offset(column, row); !lacking && i < hl_column_offset(column, row + 1); i++)
            lacking = find_lacking(&field->children[0], &column->children[0], i);
        return lacking;
    }
    for (size_t i = 0; !lacking && i < field->child_count; i++)
        lacking = find_lacking(&field->children[i], &column->children[i], row);
    return lacking;
}

static void check_required(const filling *self)
{
    if (!may_lack_required(self->keying->schema, self->rows))
        return;
    for (size_t row = 0; row < self->rows->length; row++)
        if (self->keys->kinds.items[row] == HL_RECORD_ROW && find_lacking(self->keying->schema, self->rows, row))
            self->keys->kinds.items[row] = HL_ROW_REJECTED;
}

static hl_status explain_ordering(const filling *self, size_t row, hl_error *why)
{
    const hl_field_paths *fields = &self->keying->ordering;
    for (size_t i = 0; i < fields->count && !hl_row_keys_is_everywhere(self->keys, row); i++)
        if (hl_field_path_value(&fields->items[i], self->rows, row).is_null)
            return hl_fail(why, HL_BAD_INPUT, "ordering field %s is null or missing, for the key '%.*s'",
                           fields->items[i].name, HL_VIEW_ARGS(key_of(self, row)));
    if (hl_column_view(&self->keys->ordering, row).size > HL_MAX_ORDERING_BYTES)
        return hl_fail(why, HL_BAD_INPUT, "ordering field %s is longer than the limit of %d bytes, for the key '%.*s'",
                       fields->items[0].name, HL_MAX_ORDERING_BYTES - 1, HL_VIEW_ARGS(key_of(self, row)));
    return HL_OK;
}

static void explain(const filling *self, size_t row, hl_error *why)
{
    const hl_keying *keying = self->keying;
    hl_view key = key_of(self, row);
    const char *key_field = keying->key.fields.count ? keying->key.fields.items[0].name : "_hoodie_record_key";
    const hl_field *lacking = find_lacking(keying->schema, self->rows, row);
    self->keys->scratch.size = 0;
    if (self->key_column && key.size == 0)
        hl_error_set(why, HL_BAD_INPUT, "key field %s is null, missing or empty%s", key_field,
                     keying->key.fields.count > 1 ? ", and so are the other key fields" : "");
    else if (key.size > HL_MAX_KEY_BYTES)
        hl_error_set(why, HL_BAD_INPUT, "key field %s makes a key of %zu bytes; the limit is %d", key_field, key.size,
                     HL_MAX_KEY_BYTES);
    else if ((self->checks_ordering && explain_ordering(self, row, why) != HL_OK) ||
             hl_partition_append_path(&keying->partition, self->rows, row, &self->keys->scratch, why) != HL_OK)
        return;
    else if (self->key_column && keying->settings->buckets && !find_bucket(self, row))
        hl_error_set(why, HL_BAD_INPUT,
                     "the key '%.*s' has a field that is null, empty or holds ':' or ',', and Hudi's "
                     "releases disagree on the bucket of such a key",
                     HL_VIEW_ARGS(key));
    else
        hl_error_set(why, HL_BAD_INPUT, "field %s is null or missing, and the table requires it",
                     lacking ? lacking->name : "");
}

hl_status hl_row_keys_fill(hl_row_keys *keys, const hl_keying *keying, const hl_batch *rows,
                           const hl_row_extras *extras, const hl_reject_handler *handler, hl_error *err)
{
    HL_ASSERT(rows->children);
    hl_operation operation = keying->settings->operation;
    bool only_removes = operation == HL_OP_DELETE || operation == HL_OP_DELETE_PARTITION;
    filling self = {keys, keying, rows, NULL, keying->ordering.count && !only_removes};
    hl_vec_reserve(&keys->hashes, rows->length);
    hl_vec_reserve(&keys->kinds, rows->length);
    hl_vec_reserve(&keys->buckets, rows->length);
    hl_vec_reserve(&keys->partitions, rows->length);

    if (only_removes)
        memset(keys->kinds.items, HL_RECORD_FORCED_DELETE, rows->length);
    else
        hl_delete_flags_apply(&keying->delete_flags, rows, keys->kinds.items);
    apply_effects(&self, extras->effects);
    check_required(&self);
    self.key_column = spell_keys(&self, extras->stored_keys);
    if (self.key_column)
        hash_keys(&self);
    for (size_t row = 0; self.key_column && keying->settings->buckets && row < rows->length; row++)
        if (!find_bucket(&self, row))
            keys->kinds.items[row] = HL_ROW_REJECTED;
    hl_ordering_encode(self.checks_ordering ? &keying->ordering : &(hl_field_paths){0}, rows, &keys->ordering);
    if (self.checks_ordering)
        check_ordering(&self);
    find_partitions(&self, extras->stored_paths);

    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        if (keys->kinds.items[row] == HL_ROW_REJECTED) {
            hl_error why;
            explain(&self, row, &why);
            status = hl_reject_row(handler, row, why.message, err);
        }
    }
    return status;
}
