#include "metadata/record_index.h"

#include "metadata/reader.h"
#include "storage/overlap.h"
#include "table/file_name.h"

/* A look-up reads a block, unless a neighbour has. */
#define BLOCK_BYTES (32 * HL_KIB)

/* Java passes over a name that is neither a base file's nor a log's. */
#define REPEATS_MARK HL_RECORD_INDEX "/.hoodlet_repeated_keys"

hl_status hl_record_index_note_repeats(hl_metadata_store *store, hl_error *err)
{
    hl_storage *storage = store->table->storage;
    hl_status status = storage->ops->create(storage, REPEATS_MARK, hl_view_of(""), err);
    return status == HL_EXISTS ? HL_OK : status;
}

hl_status hl_record_index_has_repeats(hl_metadata_store *store, bool *out, hl_error *err)
{
    hl_storage *storage = store->table->storage;
    hl_input *mark = NULL;
    hl_status status = storage->ops->open(storage, REPEATS_MARK, &mark, err);
    hl_input_close(mark);
    *out = status == HL_OK;
    return status == HL_NOT_FOUND ? HL_OK : status;
}

hl_status hl_record_index_open(hl_metadata_store *store, hl_record_index *out, hl_error *err)
{
    *out = (hl_record_index){store};
    if (!hl_metadata_has_index(store->data, HL_RECORD_INDEX))
        return hl_fail(err, HL_UNSUPPORTED, "there is no record index");
    if (hl_metadata_is_ahead(store))
        return hl_fail(err, HL_UNSUPPORTED, "the record index tells of later commits");
    bool has_repeats = false;
    hl_status status = hl_record_index_has_repeats(store, &has_repeats, err);
    if (has_repeats)
        return hl_fail(err, HL_UNSUPPORTED, "the table may hold a key twice");
    return status == HL_OK ? hl_metadata_slices(store, HL_RECORD_INDEX, &out->slices, err) : status;
}

typedef struct share {
    HL_VEC(hl_view) keys;
    hl_intern places;          /* Each is a partition, a zero byte and a file id. */
    HL_VEC(size_t) key_counts; /* For each place. */
} share;

typedef struct search {
    const hl_record_index *index;
    share *shares; /* For each of the index's groups. */
} search;

static int compare_views(const void *a, const void *b)
{
    return hl_view_compare(*(const hl_view *)a, *(const hl_view *)b);
}

static void add_place(share *own, const hl_record_location *location, bool is_newest, hl_buf *scratch)
{
    scratch->size = 0;
    hl_buf_append_view(scratch, location->partition);
    hl_buf_append_byte(scratch, '\0');
    hl_record_location_append_file_id(location, scratch);
    const size_t number = hl_intern_add(&own->places, hl_buf_view(scratch));
    if (number == own->key_counts.count)
        hl_vec_push(&own->key_counts, 0);
    own->key_counts.items[number] += is_newest;
}

static hl_status search_group(void *context, size_t number, hl_error *err)
{
    const search *self = context;
    share *own = &self->shares[number];
    if (!own->keys.count)
        return HL_OK;
    hl_vec_sort(&own->keys, compare_views);
    hl_metadata_reader *reader = NULL;
    hl_buf place = {0};
    hl_status status = hl_metadata_reader_open(self->index->store, &self->index->slices.items[number], &reader, err);
    for (size_t i = 0; status == HL_OK && i < own->keys.count; i++) {
        const hl_metadata_record *record;
        status = hl_metadata_reader_find(reader, own->keys.items[i], &record, err);
        for (size_t left = record ? hl_metadata_reader_versions(reader) : 0, newest = left; record && left; left--) {
            if (left < newest)
                status = hl_metadata_reader_version(reader, left - 1, &record, err);
            if (record)
                add_place(own, &record->location, left == newest, &place);
        }
    }
    hl_buf_free(&place);
    hl_metadata_reader_free(reader);
    return status;
}

static int compare_names(const void *left, const void *right)
{
    const hl_group_name *a = left;
    const hl_group_name *b = right;
    int order = strcmp(a->partition, b->partition);
    return order ? order : strcmp(a->file_id, b->file_id);
}

static void add_names(const share *found, hl_intern *seen, hl_group_names *out)
{
    for (size_t i = 0; i < found->key_counts.count; i++) {
        const hl_view place = hl_intern_text(&found->places, i);
        const size_t number = hl_intern_add(seen, place);
        if (number == out->count) {
            char *text = hl_text_of_view(place);
            hl_vec_push(out, (hl_group_name){hl_partition_normalize(text), hl_text_copy(text + strlen(text) + 1)});
            free(text);
        }
        out->items[number].key_count += found->key_counts.items[i];
    }
}

hl_status hl_record_index_find(const hl_record_index *index, const hl_column *keys, hl_group_names *out, hl_error *err)
{
    const size_t groups = index->slices.count;
    search self = {index, hl_alloc(groups, sizeof *self.shares)};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < keys->length; i++) {
        const hl_view key = hl_column_view(keys, i);
        hl_vec_push(&self.shares[hl_metadata_group_of(key, groups)].keys, key);
        if (hl_unambiguous_prefix(key).size < key.size)
            status = hl_fail(err, HL_UNSUPPORTED, "releases differ on where '%.*s' sorts", HL_VIEW_ARGS(key));
    }
    if (status == HL_OK)
        status = hl_storage_each(index->store->data->storage, groups, search_group, &self, err);
    hl_group_names_free(out);
    hl_intern seen = {0};
    for (size_t i = 0; i < groups; i++) {
        add_names(&self.shares[i], &seen, out);
        hl_intern_free(&self.shares[i].places);
        hl_vec_free(&self.shares[i].key_counts);
        hl_vec_free(&self.shares[i].keys);
    }
    hl_vec_sort(out, compare_names);
    hl_intern_free(&seen);
    free(self.shares);
    return status;
}

uint64_t hl_record_index_cost(const hl_file_slice *slices, size_t slice_count, size_t key_count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < slice_count; i++)
        bytes += slices[i].base.size + hl_file_slice_log_bytes(&slices[i]);
    return key_count < bytes / BLOCK_BYTES ? key_count * BLOCK_BYTES : bytes;
}

void hl_record_index_free(hl_record_index *index)
{
    hl_file_slices_free(&index->slices);
}

void hl_group_names_free(hl_group_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i].partition);
        free(names->items[i].file_id);
    }
    hl_vec_free(names);
}
