/* What a commit does to the record index, learnt from its files, so that it does not matter how rows were routed. */

#include "metadata/encode.h"
#include "table/file_name.h"
#include "table/member.h"
#include "write/metadata/keeping.h"
#include "write/metadata/stored_file.h"

enum {
    KEY_COLUMN,
    TIME_COLUMN,
};

typedef struct keying {
    hl_keeper *keeper;
    hl_spool *spool;
    hl_field keys; /* The schemas that files are read in. */
    hl_field timed_keys;
    const hl_time *time; /* Of the commit. */
    hl_metadata_record location;

    hl_file_view *view;
    char *partition; /* Of `slices`. */
    hl_file_slices slices;

    /* The keys of a new base file whose hashes lie in one of several ranges, in a table of open addressing. */
    hl_key_hash *kept;
    size_t kept_mask;
    size_t pass;
    size_t pass_count;
} keying;

static keying keying_make(hl_keeper *keeper, hl_spool *spool)
{
    keying self = {keeper, spool, hl_schema_make(), .location.type = HL_METADATA_RECORD_LOCATION};
    hl_field_add(&self.keys, hl_field_copy(&keeper->stored.children[HL_META_RECORD_KEY]));
    self.timed_keys = hl_field_copy(&self.keys);
    hl_field_add(&self.timed_keys, hl_field_copy(&keeper->stored.children[HL_META_COMMIT_TIME]));
    return self;
}

static void keying_free(keying *self)
{
    hl_field_free(&self->keys);
    hl_field_free(&self->timed_keys);
    hl_file_view_free(self->view);
    free(self->partition);
    hl_file_slices_free(&self->slices);
}

static void aim_at(keying *self, const char *partition, const char *file_id, const hl_time *time)
{
    self->location.location =
        hl_record_location_of(partition, file_id, hl_time_to_ms(hl_keeper_table(self->keeper), time));
}

static hl_status put_all(void *context, const hl_batch *rows, hl_error *err)
{
    keying *self = context;
    return hl_spool_put_each(self->spool, HL_INDEX_RECORDS, &rows->children[KEY_COLUMN], &self->location, err);
}

static hl_status put_changed(void *context, const hl_batch *rows, hl_error *err)
{
    keying *self = context;
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    const hl_view time = hl_view_of(self->time->text);
    for (size_t row = 0; row < rows->length; row++)
        if (hl_view_equal(hl_column_view(&rows->children[TIME_COLUMN], row), time))
            hl_column_append_view(&keys, hl_column_view(&rows->children[KEY_COLUMN], row));
    hl_status status = hl_spool_put_each(self->spool, HL_INDEX_RECORDS, &keys, &self->location, err);
    hl_column_free(&keys);
    return status;
}

static hl_status remove_one(void *context, hl_view key, hl_error *err)
{
    return hl_spool_remove(((keying *)context)->spool, HL_INDEX_RECORDS, key, err);
}

/* Where the key is in `kept`, or would go; NULL if it belongs to another pass. */
static hl_key_hash *find_kept(const keying *self, hl_view key, hl_key_hash *hash)
{
    *hash = hl_key_hash_of(key);
    if (hash->high % self->pass_count != self->pass)
        return NULL;
    hash->high |= 1; /* Zero marks a free place. */
    hl_key_hash *place = &self->kept[hash->low & self->kept_mask];
    while (place->high && (place->high != hash->high || place->low != hash->low))
        place = &self->kept[(size_t)(place - self->kept + 1) & self->kept_mask];
    return place;
}

static hl_status note_kept(void *context, const hl_batch *rows, hl_error *err)
{
    (void)err;
    for (size_t row = 0; row < rows->length; row++) {
        hl_key_hash hash;
        hl_key_hash *place = find_kept(context, hl_column_view(&rows->children[KEY_COLUMN], row), &hash);
        if (place)
            *place = hash;
    }
    return HL_OK;
}

static hl_status remove_unless_kept(void *context, const hl_batch *rows, hl_error *err)
{
    keying *self = context;
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        const hl_view key = hl_column_view(&rows->children[KEY_COLUMN], row);
        hl_key_hash hash;
        const hl_key_hash *place = self->kept ? find_kept(self, key, &hash) : &(hl_key_hash){0};
        if (place && !place->high)
            status = remove_one(self, key, err);
    }
    return status;
}

static hl_status visit_slice(keying *self, const hl_file_slice *slice,
                             hl_status (*take)(void *context, const hl_batch *rows, hl_error *err), hl_error *err)
{
    const hl_keeper *keeper = self->keeper;
    const hl_merge_request request = {.table = hl_keeper_table(keeper),
                                      .timeline = hl_keeper_timeline(keeper),
                                      .slice = slice,
                                      .stored = &keeper->stored,
                                      .wanted = &self->keys,
                                      .memory_bytes = hl_keeper_memory(keeper)};
    hl_merge *merge = NULL;
    hl_batch rows = {0};
    hl_status status = hl_merge_open(&request, &merge, err);
    while (status == HL_OK && (status = hl_merge_next(merge, &rows, err)) == HL_OK && rows.length)
        status = take(self, &rows, err);
    hl_column_free(&rows);
    hl_merge_free(merge);
    return status;
}

hl_status hl_keeper_add_keys_of_partition(hl_keeper *keeper, hl_file_view *view, const char *partition, hl_spool *spool,
                                          hl_error *err)
{
    keying self = keying_make(keeper, spool);
    hl_status status = hl_file_view_latest(view, partition, &self.slices, err);
    for (size_t i = 0; status == HL_OK && i < self.slices.count; i++) {
        const hl_file_slice *slice = &self.slices.items[i];
        aim_at(&self, partition, slice->file_id, slice->base.name ? &slice->base.time : &slice->base_instant);
        status = visit_slice(&self, slice, put_all, err);
    }
    keying_free(&self);
    return status;
}

/* The group as it is without the commit. *out is NULL if there is none, and is borrowed until the next call. */
static hl_status find_slice(keying *self, const char *partition, const char *file_id, const hl_file_slice **out,
                            hl_error *err)
{
    hl_status status = self->view ? HL_OK
                                  : hl_file_view_open(hl_keeper_table(self->keeper), hl_keeper_timeline(self->keeper),
                                                      NULL, &self->view, err);
    if (status == HL_OK && (!self->partition || strcmp(self->partition, partition) != 0)) {
        free(self->partition);
        self->partition = hl_text_copy(partition);
        hl_file_slices_free(&self->slices);
        status = hl_file_view_latest(self->view, partition, &self->slices, err);
    }
    *out = NULL;
    for (size_t i = 0; i < self->slices.count; i++)
        if (strcmp(self->slices.items[i].file_id, file_id) == 0)
            *out = &self->slices.items[i];
    return status;
}

static hl_status visit_file(keying *self, const hl_written_file *file, hl_file_visitor visitor, hl_error *err)
{
    visitor.instant = self->time;
    visitor.context = self;
    return hl_stored_file_visit(self->keeper->writer->storage, file, &visitor, err);
}

static hl_status remove_missing(keying *self, const hl_written_file *file, size_t rows, const hl_file_slice *previous,
                                hl_error *err)
{
    /* At least half of the places stay free. */
    size_t places = HL_KIB;
    while (places < 2 * rows && 2 * places * sizeof *self->kept <= hl_keeper_memory(self->keeper))
        places *= 2;
    self->kept_mask = places - 1;
    self->pass_count = 2 * rows / (places + 1) + 1;
    hl_status status = HL_OK;
    for (self->pass = 0; status == HL_OK && self->pass < self->pass_count; self->pass++) {
        self->kept = hl_alloc(places, sizeof *self->kept);
        status = visit_file(self, file, (hl_file_visitor){&self->keys, .take_rows = note_kept}, err);
        if (status == HL_OK)
            status = visit_slice(self, previous, remove_unless_kept, err);
        free(self->kept);
        self->kept = NULL;
    }
    return status;
}

/* The counts of a rewrite compare it with the old base file, and so do not tell what became of keys in logs. */
static hl_status add_rewrite(keying *self, const hl_written_file *file, const json_t *stat, hl_error *err)
{
    const hl_file_note *note = hl_notes_find(&self->keeper->notes, file->partition, file->name);
    const hl_file_slice *previous = note && note->previous.file_id ? &note->previous : NULL;
    hl_status status =
        previous ? HL_OK : find_slice(self, file->partition, hl_member_text(stat, "fileId"), &previous, err);
    bool had_logs = previous && previous->logs.count;
    if (status == HL_OK && (had_logs || hl_member_count(stat, "numInserts")))
        status = visit_file(self, file, (hl_file_visitor){&self->timed_keys, .take_rows = put_changed}, err);
    if (status == HL_OK && previous && (had_logs || hl_member_count(stat, "numDeletes")))
        status = remove_missing(self, file, hl_member_count(stat, "numWrites"), previous, err);
    return status;
}

static hl_status add_written(keying *self, const char *partition, const json_t *stat, hl_error *err)
{
    const char *file_id = hl_member_text(stat, "fileId");
    const hl_written_file file = {(char *)partition, (char *)hl_name_in_path(hl_member_text(stat, "path")),
                                  hl_member_count(stat, "fileSizeInBytes")};
    const hl_time previous = hl_member_time(stat, "prevCommit");
    aim_at(self, partition, file_id, self->time);
    if (file.name[0] != '.')
        return hl_time_is_set(&previous)
                   ? add_rewrite(self, &file, stat, err)
                   : visit_file(self, &file, (hl_file_visitor){&self->keys, .take_rows = put_all}, err);
    /* A bucket's log may be written without knowing which keys are new. */
    bool adds = hl_member_count(stat, "numInserts") || self->keeper->writer->settings.buckets;
    bool removes = hl_member_count(stat, "numDeletes");
    const hl_file_visitor visitor = {&self->keys, NULL, adds ? put_all : NULL, removes ? remove_one : NULL};
    return adds || removes ? visit_file(self, &file, visitor, err) : HL_OK;
}

static hl_status remove_replaced(keying *self, const char *partition, const json_t *file_id, hl_error *err)
{
    const hl_file_slice *slice;
    hl_status status = find_slice(self, partition, json_string_value(file_id), &slice, err);
    return status == HL_OK && slice ? visit_slice(self, slice, remove_unless_kept, err) : status;
}

static hl_status for_each(keying *self, json_t *by_partition,
                          hl_status (*take)(keying *self, const char *partition, const json_t *item, hl_error *err),
                          hl_error *err)
{
    hl_status status = HL_OK;
    for (void *at = json_object_iter(by_partition); status == HL_OK && at; at = json_object_iter_next(by_partition, at))
        for (size_t i = 0; status == HL_OK && i < json_array_size(json_object_iter_value(at)); i++)
            status = take(self, json_object_iter_key(at), json_array_get(json_object_iter_value(at), i), err);
    return status;
}

/* A compaction leaves every key where it was, and a clustering gives each a new place. */
hl_status hl_keeper_add_keys_of_commit(hl_keeper *keeper, const hl_time *time, const json_t *commit, hl_spool *spool,
                                       hl_error *err)
{
    if (strcmp(hl_commit_operation(commit), "COMPACT") == 0)
        return HL_OK;
    keying self = keying_make(keeper, spool);
    self.time = time;
    hl_status status = for_each(&self, json_object_get(commit, "partitionToWriteStats"), add_written, err);
    if (status == HL_OK && !hl_commit_is_service(commit))
        status = for_each(&self, json_object_get(commit, "partitionToReplaceFileIds"), remove_replaced, err);
    keying_free(&self);
    return status;
}
