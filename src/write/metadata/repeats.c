#include "write/metadata/repeats.h"

#include "base/log.h"
#include "metadata/record_index.h"

/* Looking may cost a commit this much reading, or so much for each of its keys. */
#define FREE_BYTES (16 * HL_MIB)
#define BYTES_PER_KEY HL_KIB

#define FOUND "a key is stored in two file groups"

hl_status hl_repeat_watch_begin(hl_repeat_watch *out, hl_metadata_editor *editor, const hl_file_slice *slice,
                                size_t count, hl_error *err)
{
    *out = (hl_repeat_watch){editor};
    bool is_known = false;
    hl_status status = slice ? hl_record_index_has_repeats(editor->store, &is_known, err) : HL_OK;
    if (status != HL_OK || !slice || is_known)
        return status;
    if (hl_record_index_cost(slice, 1, count) > HL_MAX(FREE_BYTES, count * BYTES_PER_KEY)) {
        out->suspicion = "this kind of write may store a key twice; upserts under --index record do not";
        return HL_OK;
    }
    status = hl_metadata_find_decoder(editor->store, hl_view_of(editor->record_schema), &out->decoder, err);
    return status == HL_OK ? hl_metadata_reader_open(editor->store, slice, &out->stored, err) : status;
}

static bool is_same_group(const hl_record_location *a, const hl_record_location *b)
{
    hl_buf ids = {0};
    hl_record_location_append_file_id(a, &ids);
    const size_t size = ids.size;
    hl_record_location_append_file_id(b, &ids);
    bool is_same = hl_view_equal(a->partition, b->partition) &&
                   hl_view_equal(hl_view_at(ids.data, size), hl_view_at(ids.data + size, ids.size - size));
    hl_buf_free(&ids);
    return is_same;
}

/* A key that is removed too has moved. */
static hl_status end_key(hl_repeat_watch *self, hl_error *err)
{
    if (!self->stored || self->suspicion || self->is_removed || !self->record.size)
        return HL_OK;
    const hl_metadata_record *old;
    hl_metadata_record own = {0};
    hl_status status = hl_metadata_reader_find(self->stored, hl_buf_view(&self->key), &old, err);
    if (old)
        status = hl_metadata_decode(self->decoder, hl_buf_view(&self->record), &own, err);
    if (old && status == HL_OK && !is_same_group(&old->location, &own.location))
        self->suspicion = FOUND;
    return status;
}

hl_status hl_repeat_watch_see(hl_repeat_watch *watch, hl_view key, hl_view record, hl_error *err)
{
    hl_status status = HL_OK;
    if (!hl_view_equal(key, hl_buf_view(&watch->key))) {
        status = end_key(watch, err);
        watch->key.size = watch->record.size = 0;
        watch->is_removed = false;
        hl_buf_append_view(&watch->key, key);
    }
    if (!record.size)
        watch->is_removed = true;
    else if (!watch->record.size)
        hl_buf_append_view(&watch->record, record);
    else if (!hl_view_equal(record, hl_buf_view(&watch->record)))
        watch->suspicion = FOUND;
    return status;
}

hl_status hl_repeat_watch_end(hl_repeat_watch *watch, hl_status status, hl_error *err)
{
    bool is_known = false;
    if (status == HL_OK)
        status = end_key(watch, err);
    if (status == HL_OK && watch->suspicion)
        status = hl_record_index_has_repeats(watch->editor->store, &is_known, err);
    if (status == HL_OK && watch->suspicion && !is_known) {
        hl_log(HL_LOG_WARNING, "queries will go without the record index, since %s", watch->suspicion);
        status = hl_record_index_note_repeats(watch->editor->store, err);
    }
    hl_metadata_reader_free(watch->stored);
    hl_buf_free(&watch->key);
    hl_buf_free(&watch->record);
    return status;
}
