#include "read/file_sources.h"
#include "read/ordering.h"

typedef struct delete_source {
    hl_record_source source;
    hl_key_hash *hashes;
    hl_column ordering;
    uint8_t *kinds;
} delete_source;

static hl_status keys(hl_record_source *source, size_t first, hl_key_run *out, hl_error *err)
{
    (void)err;
    const delete_source *self = (delete_source *)source;
    *out = (hl_key_run){first ? 0 : source->count, self->hashes, &self->ordering, self->kinds};
    return HL_OK;
}

static void destroy(hl_record_source *source)
{
    delete_source *self = (delete_source *)source;
    free(self->hashes);
    hl_column_free(&self->ordering);
    free(self->kinds);
    free(self);
}

/* Java lets a delete through whose value it cannot compare. */
static bool append_ordering(const hl_deletes *deletes, const hl_delete_entry *entry, const hl_field_paths *fields,
                            hl_column *out)
{
    size_t start = out->values.size;
    bool is_comparable = entry->value_count > 0 && entry->value_count == fields->count;
    for (size_t i = 0; is_comparable && i < fields->count; i++)
        is_comparable =
            hl_ordering_append(fields->items[i].field, &deletes->values.items[entry->first_value + i], &out->values);
    if (!is_comparable)
        out->values.size = start;
    hl_column_end_bytes(out);
    return is_comparable;
}

hl_status hl_delete_source_open(hl_input *file, const hl_log_block *block, const hl_field_paths *ordering,
                                hl_record_kind valued_kind, hl_record_source **out, hl_error *err)
{
    hl_deletes deletes = {0};
    *out = NULL;
    hl_status status = hl_log_read_deletes(file, block, &deletes, err);
    if (status == HL_OK) {
        size_t count = deletes.entries.count;
        delete_source *self = hl_new(delete_source);
        *self = (delete_source){{.count = count, .keys = keys, .destroy = destroy},
                                hl_alloc(count, sizeof(hl_key_hash)),
                                hl_column_of(HL_TYPE_BINARY),
                                hl_alloc(count, 1)};
        for (size_t i = 0; i < count; i++) {
            const hl_delete_entry *entry = &deletes.entries.items[i];
            self->hashes[i] = hl_key_hash_of(entry->key);
            self->kinds[i] =
                append_ordering(&deletes, entry, ordering, &self->ordering) ? valued_kind : HL_RECORD_FORCED_DELETE;
        }
        *out = &self->source;
    }
    hl_deletes_free(&deletes);
    return status;
}
