#include "write/metadata/spool.h"

#include "metadata/encode.h"
#include "metadata/group_writer.h"
#include "table/file_name.h"
#include "write/metadata/repeats.h"
#include "write/sorter.h"

/* The file groups of all indexes are numbered through, as slots. A row is a place, which is the slot and then the key,
 * and a record, which is empty for a removal. */
enum {
    PLACE = 0,
    RECORD = 1,
    SLOT_SIZE = 3, /* In base 255 from 1, since a sort key spells a zero in two bytes. */
};

struct hl_spool {
    const hl_dialect *dialect;
    size_t first_slots[HL_INDEX_COUNT + 1];
    size_t *counts; /* Of each slot's rows. */
    hl_field schema;
    hl_field_path place;
    hl_field_paths order;
    hl_sorter *sorter;
    hl_batch rows; /* On their way to the sorter, and later from it. */
    size_t next_row;
    hl_buf record;
    hl_buf key;
};

hl_spool *hl_spool_new(const hl_dialect *dialect, const size_t group_counts[HL_INDEX_COUNT], size_t memory_bytes)
{
    hl_spool *self = hl_new(hl_spool);
    self->dialect = dialect;
    for (size_t i = 0; i < HL_INDEX_COUNT; i++)
        self->first_slots[i + 1] = self->first_slots[i] + group_counts[i];
    self->counts = hl_alloc(self->first_slots[HL_INDEX_COUNT], sizeof *self->counts);
    self->schema = hl_schema_make();
    hl_field_add(&self->schema, hl_field_make("place", HL_TYPE_STRING));
    hl_field_add(&self->schema, hl_field_make("record", HL_TYPE_BINARY));
    self->place = (hl_field_path){"place", &self->schema.children[PLACE], 1, {PLACE}};
    self->order = (hl_field_paths){&self->place, 1};
    self->sorter = hl_sorter_new(&self->order, memory_bytes, NULL);
    self->rows = hl_column_make(&self->schema);
    return self;
}

static hl_status hand_to_sorter(hl_spool *self, hl_error *err)
{
    hl_status status = self->rows.length ? hl_sorter_add(self->sorter, &self->rows, err) : HL_OK;
    hl_column_truncate(&self->rows, 0);
    return status;
}

static hl_status add_row(hl_spool *self, hl_metadata_index index, hl_view key, hl_view record, hl_error *err)
{
    size_t slot =
        self->first_slots[index] + hl_metadata_group_of(key, self->first_slots[index + 1] - self->first_slots[index]);
    hl_column *places = &self->rows.children[PLACE];
    char *digits = hl_buf_extend(&places->values, SLOT_SIZE);
    for (size_t i = SLOT_SIZE, rest = slot; i-- > 0; rest /= UINT8_MAX)
        digits[i] = (char)(rest % UINT8_MAX + 1);
    hl_column_append_view(places, key);
    hl_column_append_view(&self->rows.children[RECORD], record);
    self->counts[slot]++;
    bool is_full = ++self->rows.length == HL_BATCH_ROWS ||
                   places->values.size + self->rows.children[RECORD].values.size >= HL_BATCH_BYTES;
    return is_full ? hand_to_sorter(self, err) : HL_OK;
}

static hl_view encode(hl_spool *self, const hl_metadata_record *record)
{
    self->record.size = 0;
    hl_metadata_encode(self->dialect, record, &self->record);
    return hl_buf_view(&self->record);
}

hl_status hl_spool_put(hl_spool *spool, hl_metadata_index index, const hl_metadata_record *record, hl_error *err)
{
    return add_row(spool, index, record->key, encode(spool, record), err);
}

hl_status hl_spool_put_each(hl_spool *spool, hl_metadata_index index, const hl_column *keys,
                            const hl_metadata_record *record, hl_error *err)
{
    const hl_view bytes = encode(spool, record);
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < keys->length; row++)
        status = add_row(spool, index, hl_column_view(keys, row), bytes, err);
    return status;
}

hl_status hl_spool_remove(hl_spool *spool, hl_metadata_index index, hl_view key, hl_error *err)
{
    return add_row(spool, index, key, (hl_view){0}, err);
}

static hl_status next_row(hl_spool *self, hl_view *key, hl_view *record, hl_error *err)
{
    if (self->next_row == self->rows.length) {
        self->next_row = 0;
        hl_status status = hl_sorter_next(self->sorter, HL_BATCH_ROWS, &self->rows, err);
        if (status != HL_OK)
            return status;
        HL_ASSERT(self->rows.length);
    }
    const hl_view place = hl_column_view(&self->rows.children[PLACE], self->next_row);
    *key = hl_view_at(place.data + SLOT_SIZE, place.size - SLOT_SIZE);
    *record = hl_column_view(&self->rows.children[RECORD], self->next_row++);
    return HL_OK;
}

static hl_status write_held(const hl_spool *self, hl_group_writer *writer, hl_error *err)
{
    return self->record.size ? hl_group_writer_put(writer, hl_buf_view(&self->key), hl_buf_view(&self->record), err)
                             : hl_group_writer_remove(writer, hl_buf_view(&self->key), err);
}

/* A key and its record are held back until the next key shows that no more rows are about them. */
static hl_status write_group(hl_spool *self, hl_group_files *files, size_t number, size_t count, hl_repeat_watch *watch,
                             hl_error *err)
{
    hl_group_writer writer = {0};
    hl_status status = hl_group_writer_open(&writer, files, number, count, err);
    for (size_t i = 0; status == HL_OK && i < count; i++) {
        hl_view key;
        hl_view record;
        status = next_row(self, &key, &record, err);
        if (status == HL_OK && watch)
            status = hl_repeat_watch_see(watch, key, record, err);
        if (status != HL_OK)
            break;
        if (i == 0 || !hl_view_equal(key, hl_buf_view(&self->key))) {
            status = i ? write_held(self, &writer, err) : HL_OK;
            self->key.size = self->record.size = 0;
            hl_buf_append_view(&self->key, key);
        }
        if (record.size) {
            self->record.size = 0;
            hl_buf_append_view(&self->record, record);
        }
    }
    if (status == HL_OK && count)
        status = write_held(self, &writer, err);
    if (status == HL_OK)
        status = hl_group_writer_finish(&writer, err);
    hl_group_writer_free(&writer);
    return status;
}

static hl_status write_slot(hl_spool *self, hl_group_files *files, size_t number, size_t slot, bool may_repeat_keys,
                            hl_error *err)
{
    const size_t count = self->counts[slot];
    const size_t first = self->first_slots[HL_INDEX_RECORDS];
    const hl_file_slices *groups = &files->editor->slices[HL_INDEX_RECORDS];
    if (slot < first || slot >= first + groups->count)
        return write_group(self, files, number, count, NULL, err);
    hl_repeat_watch watch;
    hl_status status =
        hl_repeat_watch_begin(&watch, files->editor, may_repeat_keys ? &groups->items[slot - first] : NULL, count, err);
    if (status == HL_OK)
        status = write_group(self, files, number, count, &watch, err);
    return hl_repeat_watch_end(&watch, status, err);
}

static hl_status mark_indexes(hl_metadata_editor *editor, const hl_time *time, hl_error *err)
{
    hl_status status = HL_OK;
    for (hl_metadata_index index = 0; status == HL_OK && !editor->has_markers && index < HL_INDEX_COUNT; index++)
        if (editor->slices[index].count)
            status = hl_partition_mark(editor->table, hl_metadata_index_names[index], time, err);
    editor->has_markers = status == HL_OK;
    return status;
}

/* Java finds what to roll back from the files that the inflight file names. */
static hl_status begin(hl_group_files *files, const char *operation, hl_error *err)
{
    json_t *profile = hl_group_files_describe(files, operation);
    hl_status status = hl_metadata_advance(files->editor, &files->instant, HL_STATE_REQUESTED, NULL, err);
    if (status == HL_OK)
        status = hl_metadata_advance(files->editor, &files->instant, HL_STATE_INFLIGHT, profile, err);
    json_decref(profile);
    return status == HL_OK ? mark_indexes(files->editor, &files->instant.time, err) : status;
}

hl_status hl_spool_commit(hl_spool *spool, hl_metadata_editor *editor, const hl_time *time, bool may_repeat_keys,
                          hl_error *err)
{
    bool is_new = editor->timeline->count == 0;
    const char *operation = is_new ? "BULK_INSERT_PREPPED" : "UPSERT_PREPPED";
    hl_group_files files = {editor, {*time, HL_ACTION_DELTACOMMIT}};
    for (size_t index = 0; index < HL_INDEX_COUNT; index++)
        for (size_t i = 0; i < editor->slices[index].count; i++)
            if (is_new || spool->counts[spool->first_slots[index] + i])
                hl_group_files_add(&files, &editor->slices[index].items[i], !is_new);

    hl_status status = hand_to_sorter(spool, err);
    if (status == HL_OK)
        status = begin(&files, operation, err);
    for (size_t slot = 0, number = 0; status == HL_OK && slot < spool->first_slots[HL_INDEX_COUNT]; slot++)
        if (is_new || spool->counts[slot])
            status = write_slot(spool, &files, number++, slot, may_repeat_keys, err);
    return hl_group_files_end(&files, operation, status, err);
}

void hl_spool_free(hl_spool *spool)
{
    if (!spool)
        return;
    hl_sorter_free(spool->sorter);
    hl_column_free(&spool->rows);
    hl_field_free(&spool->schema);
    hl_buf_free(&spool->record);
    hl_buf_free(&spool->key);
    free(spool->counts);
    free(spool);
}
