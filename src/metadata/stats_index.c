#include "metadata/stats_index.h"

#include "metadata/reader.h"
#include "storage/overlap.h"

typedef struct wanted {
    hl_view key;
    size_t number;
} wanted;

typedef HL_VEC(wanted) share;

typedef struct search {
    hl_metadata_store *store;
    hl_stats_visitor visit;
    void *context;
    const hl_file_slices *slices;
    share *shares; /* For each slice. */
} search;

bool hl_metadata_has_sound_partition_stats(const hl_metadata_store *store)
{
    return hl_metadata_has_index(store->data, HL_PARTITION_STATS_INDEX) && !hl_metadata_is_ahead(store) &&
           !hl_timeline_oldest_pending(&store->data_timeline, HL_ACTION_COMPACTION) &&
           (store->data->dialect.has_completion_times || !store->data->config.is_merge_on_read);
}

static int compare_wanted(const void *a, const void *b)
{
    return hl_view_compare(((const wanted *)a)->key, ((const wanted *)b)->key);
}

static hl_status search_group(void *context, size_t number, hl_error *err)
{
    const search *self = context;
    share *own = &self->shares[number];
    if (!own->count)
        return HL_OK;
    hl_vec_sort(own, compare_wanted);
    hl_metadata_reader *reader = NULL;
    hl_status status = hl_metadata_reader_open(self->store, &self->slices->items[number], &reader, err);
    for (size_t i = 0; status == HL_OK && i < own->count; i++) {
        const hl_metadata_record *record;
        status = hl_metadata_reader_find(reader, own->items[i].key, &record, err);
        if (record)
            self->visit(self->context, own->items[i].number, &record->stats);
    }
    hl_metadata_reader_free(reader);
    return status;
}

hl_status hl_stats_index_find(hl_metadata_store *store, const hl_file_slices *index, const hl_intern *keys,
                              hl_stats_visitor visit, void *context, hl_error *err)
{
    search self = {store, visit, context, index, hl_alloc(index->count, sizeof *self.shares)};
    for (size_t i = 0; i < keys->ends.count; i++) {
        hl_view key = hl_intern_text(keys, i);
        hl_vec_push(&self.shares[hl_metadata_group_of(key, index->count)], (wanted){key, i});
    }
    hl_status status = hl_storage_each(store->data->storage, index->count, search_group, &self, err);
    for (size_t i = 0; i < index->count; i++)
        hl_vec_free(&self.shares[i]);
    free(self.shares);
    return status;
}
