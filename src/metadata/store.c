#include "metadata/store.h"

#include "storage/overlap.h"
#include "storage/subfolder.h"
#include "table/file_name.h"

#define RECORD_INDEX_PREFIX "record-index-"
#define ANNOUNCING_KEY "hoodie.table.metadata.partitions"

/* Instants that build an index, and belong to no commit of the table, begin so. */
#define BUILD_PREFIX "00000000000000"

bool hl_metadata_has_index(const hl_table *data, const char *index)
{
    hl_names indexes = {0};
    hl_names_split(hl_properties_get(&data->config.properties, ANNOUNCING_KEY), ',', &indexes);
    bool has_it = hl_names_contain(&indexes, index);
    hl_names_free(&indexes);
    return has_it;
}

hl_status hl_metadata_store_open(hl_table *data, const hl_timeline *data_timeline, hl_metadata_store **out,
                                 hl_error *err)
{
    hl_metadata_store *store = hl_new(hl_metadata_store);
    store->data = data;
    pthread_mutex_init(&store->lock, NULL);
    hl_storage *storage = hl_storage_under(data->storage, HL_METADATA_DIR);
    hl_status status = hl_table_load_metadata(storage, &store->table, err);
    if (status == HL_OK)
        status = hl_metadata_store_refresh(store, data_timeline, err);
    else
        hl_storage_free(storage);
    if (status != HL_OK)
        hl_metadata_store_free(store);
    *out = status == HL_OK ? store : NULL;
    return status;
}

hl_status hl_metadata_store_refresh(hl_metadata_store *store, const hl_timeline *data_timeline, hl_error *err)
{
    hl_timeline copy = hl_timeline_copy(data_timeline);
    hl_vec_free(&store->data_timeline);
    store->data_timeline = copy;
    hl_file_view_free(store->view);
    store->view = NULL;
    return hl_timeline_load(store->table, &store->timeline, err);
}

bool hl_metadata_instant_counts(const hl_metadata_store *store, const hl_time *time)
{
    const hl_instant *own = hl_timeline_find(&store->data_timeline, time);
    return hl_timeline_is_committed(&store->timeline, time) && (!own || own->state == HL_STATE_COMPLETED);
}

/* A build takes in all that is complete by then. In layout 1 it is named for the newest such commit. */
static bool precedes(const hl_instant *write, const hl_instant *first)
{
    if (hl_text_starts_with(first->time.text, BUILD_PREFIX))
        return first->is_completion_stored && hl_time_compare(&write->completed, &first->completed) <= 0;
    return hl_time_compare(&write->time, &first->time) <= 0;
}

const hl_instant *hl_metadata_missed_write(const hl_metadata_store *store)
{
    const hl_instant *first = hl_timeline_first_write(&store->timeline);
    for (size_t i = 0; i < store->data_timeline.count; i++) {
        const hl_instant *write = &store->data_timeline.items[i];
        if (!hl_instant_is_completed_write(write))
            continue;
        const hl_instant *echo = hl_timeline_find(&store->timeline, &write->time);
        if (echo ? echo->state != HL_STATE_COMPLETED : !first || !precedes(write, first))
            return write;
    }
    return NULL;
}

hl_status hl_metadata_check_current(const hl_metadata_store *store, hl_error *err)
{
    const hl_instant *missed = hl_metadata_missed_write(store);
    return missed
               ? hl_fail(err, HL_CORRUPT, "%s lacks the commit %s", store->table->storage->location, missed->time.text)
               : HL_OK;
}

bool hl_metadata_is_ahead(const hl_metadata_store *store)
{
    const hl_timeline *data = &store->data_timeline;
    const char *newest = data->count ? data->items[data->count - 1].time.text : BUILD_PREFIX;
    bool has_passed_pending = false;
    for (size_t i = 0; i < store->timeline.count; i++) {
        const hl_instant *instant = &store->timeline.items[i];
        if (!hl_instant_is_completed_write(instant))
            continue;
        /* In layout 1, its own instants add digits to one of the table's. */
        if (instant->action == HL_ACTION_DELTACOMMIT ? strncmp(instant->time.text, newest, strlen(newest)) > 0
                                                     : has_passed_pending)
            return true;
        has_passed_pending |= !hl_metadata_instant_counts(store, &instant->time);
    }
    return false;
}

/* Older commits wrote only what a compaction has replaced since, or a base file that later commits name again. */
static hl_time last_compaction(const hl_timeline *timeline)
{
    hl_time time = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const hl_instant *instant = &timeline->items[i];
        if (instant->action != HL_ACTION_COMPACTION && instant->action != HL_ACTION_COMMIT)
            continue;
        if (instant->state != HL_STATE_COMPLETED)
            break;
        time = instant->time;
    }
    return time;
}

/* An id is a prefix, the group's number in four digits or more, and in most releases "-0". */
static bool has_number(const char *file_id, size_t number)
{
    char *digits = hl_format("-%04zu", number);
    const char *found = strstr(file_id, digits);
    bool has_it = found && (found[strlen(digits)] == '\0' || found[strlen(digits)] == '-');
    free(digits);
    return has_it;
}

/* Since Hudi 1.1, the name of a partition may follow the prefix. */
static bool is_of_one_partition(const char *file_id)
{
    const char *rest = hl_text_starts_with(file_id, RECORD_INDEX_PREFIX) ? file_id + strlen(RECORD_INDEX_PREFIX) : "";
    rest += strspn(rest, "0123456789");
    return *rest && strcmp(rest, "-0") != 0;
}

hl_status hl_metadata_slices(hl_metadata_store *store, const char *index, hl_file_slices *out, hl_error *err)
{
    const hl_time since = last_compaction(&store->timeline);
    pthread_mutex_lock(&store->lock);
    hl_status status =
        store->view ? HL_OK : hl_file_view_open_since(store->table, &store->timeline, &since, &store->view, err);
    pthread_mutex_unlock(&store->lock);
    hl_file_slices_free(out);
    if (status == HL_OK)
        status = hl_file_view_latest(store->view, index, out, err);
    if (status == HL_OK && out->count && is_of_one_partition(out->items[0].file_id))
        return hl_fail(err, HL_UNSUPPORTED, "the record index is kept by partition");
    for (size_t i = 0; status == HL_OK && i < HL_MAX(out->count, 1); i++)
        if (!out->count || !has_number(out->items[i].file_id, i))
            status = hl_fail(err, HL_CORRUPT, "%s/%s lacks its file group number %zu", store->table->storage->location,
                             index, i);
    return status;
}

static char *path_of(const char *index, const hl_data_file *file)
{
    return hl_format(HL_METADATA_DIR "/%s/%s", index, file->name);
}

void hl_metadata_foresee(const hl_metadata_store *store, const hl_file_slice *slice)
{
    hl_storage *storage = store->data->storage;
    for (size_t i = slice->base.name ? 0 : 1; storage->remote && i <= slice->logs.count; i++) {
        const hl_data_file *file = i ? &slice->logs.items[i - 1] : &slice->base;
        char *path = path_of(slice->partition, file);
        hl_storage_foresee(storage, path, file->size);
        free(path);
    }
}

hl_status hl_metadata_open_file(const hl_metadata_store *store, const char *index, const hl_data_file *file,
                                hl_input **out, hl_error *err)
{
    char *path = path_of(index, file);
    hl_status status = hl_storage_open_data(store->data->storage, path, file->size, out, err);
    free(path);
    return status;
}

hl_status hl_metadata_find_decoder(hl_metadata_store *store, hl_view schema_json, const hl_metadata_decoder **out,
                                   hl_error *err)
{
    pthread_mutex_lock(&store->lock);
    ptrdiff_t number = hl_intern_find(&store->schemas, schema_json);
    hl_metadata_decoder *decoder = number >= 0 ? store->decoders.items[number] : NULL;
    hl_status status = decoder ? HL_OK : hl_metadata_decoder_new(schema_json, &decoder, err);
    if (status == HL_OK && number < 0) {
        hl_intern_add(&store->schemas, schema_json);
        hl_vec_push(&store->decoders, decoder);
    }
    pthread_mutex_unlock(&store->lock);
    *out = decoder;
    return status;
}

void hl_metadata_store_free(hl_metadata_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->decoders.count; i++)
        hl_metadata_decoder_free(store->decoders.items[i]);
    hl_vec_free(&store->decoders);
    hl_intern_free(&store->schemas);
    hl_file_view_free(store->view);
    pthread_mutex_destroy(&store->lock);
    hl_vec_free(&store->timeline);
    hl_vec_free(&store->data_timeline);
    hl_storage *storage = store->table ? store->table->storage : NULL;
    hl_table_free(store->table);
    hl_storage_free(storage);
    free(store);
}
