/* Filling the key directory from the table. */

#include "read/ordering.h"
#include "write/index.h"
#include "write/staged.h"

typedef struct loader {
    hl_index *index;
    hl_file_group *group;
} loader;

static int compare_duplicates(const void *a, const void *b)
{
    return hl_key_hash_compare(((const hl_duplicate *)a)->hash, ((const hl_duplicate *)b)->hash);
}

/* Of two live copies, the one with the greater ordering value; of two deleted ones, the one that was stored later. */
static bool speaks_for_key(const loader *self, bool is_live, hl_view ordering, const hl_key_entry *known)
{
    const hl_layout *layout = self->index->layout;
    if (is_live != (known->state == HL_KEY_LIVE))
        return is_live;
    if (is_live)
        return !hl_ordering_is_less(ordering, hl_directory_ordering(&layout->directory, known));
    return hl_time_compare(&self->group->slice.base.time, &layout->groups.items[known->group]->slice.base.time) >= 0;
}

/* A group that is read late may hold keys that this run has written, or has read in a group that was merged into it. */
static bool is_known_better(const loader *self, const hl_key_entry *entry)
{
    if (entry->stamp != HL_LOADED_STAMP || entry->group == HL_NO_GROUP)
        return entry->stamp > HL_LOADED_STAMP;
    const hl_file_group *heir = self->index->layout->groups.items[entry->group]->successor;
    while (heir && heir != self->group)
        heir = heir->successor;
    return heir != NULL;
}

static hl_status load_key(void *context, const hl_key_outcome *outcome, hl_error *err)
{
    const loader *self = context;
    hl_directory *directory = &self->index->layout->directory;
    hl_partition *partition = self->group->partition;
    hl_view ordering = self->index->config->merge.orders_base ? outcome->ordering : hl_view_at(NULL, 0);
    if (ordering.size > HL_MAX_ORDERING_BYTES)
        return hl_fail(err, HL_UNSUPPORTED, "a stored ordering value is longer than the limit of %d bytes",
                       HL_MAX_ORDERING_BYTES - 1);
    hl_key_entry *entry;
    hl_status status =
        hl_directory_find(directory, hl_index_salt(self->index, partition, outcome->hash), ordering.size, &entry, err);
    if (status != HL_OK || is_known_better(self, entry))
        return status;

    bool is_live = !hl_record_is_delete(outcome->kind);
    self->group->has_unsure_deletes |= !is_live && !outcome->is_in_base && !self->index->settings->buckets;
    if (entry->state != HL_KEY_ABSENT) {
        bool yields = !speaks_for_key(self, is_live, ordering, entry);
        hl_vec_push(&self->index->duplicates, (hl_duplicate){entry->hash, yields ? self->group->number : entry->group});
        entry->is_duplicated = true;
        if (yields)
            return HL_OK;
    }
    partition->key_count += is_live;
    entry->state = is_live ? HL_KEY_LIVE : outcome->kind == HL_RECORD_DELETE ? HL_KEY_DELETED : HL_KEY_ERASED;
    entry->group = self->group->number;
    entry->stamp = HL_LOADED_STAMP;
    hl_directory_set_ordering(directory, entry, ordering);
    return HL_OK;
}

static hl_status load_group(hl_index *index, hl_file_group *group, hl_error *err)
{
    hl_merge_request request = hl_file_context_request(index->files, &group->slice);
    request.visitor = &(hl_key_visitor){load_key, &(loader){index, group}};
    hl_merge *merge = NULL;
    hl_status status = hl_merge_open(&request, &merge, err);
    hl_merge_free(merge);
    return status;
}

hl_status hl_index_load_group(hl_index *index, hl_file_group *group, hl_error *err)
{
    const size_t duplicates = index->duplicates.count;
    hl_status status = load_group(index, group, err);
    if (index->duplicates.count > duplicates)
        hl_vec_sort(&index->duplicates, compare_duplicates);
    return status;
}

static hl_status load_keys(hl_index *index, hl_partition *partition, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < partition->groups.count; i++) {
        hl_file_group *group = partition->groups.items[i];
        if (!hl_file_group_has_files(group))
            continue;
        /* Deletes that a pending compaction has taken cannot be told from later ones. */
        group->has_unsure_deletes = group->slice.is_compacting;
        group->folded_stamp = 0;
        group->has_unread_keys = index->settings->uses_record_index;
        if (!group->has_unread_keys)
            status = load_group(index, group, err);
    }
    hl_vec_sort(&index->duplicates, compare_duplicates);
    return status;
}

/* The number that a bucket's file id begins with, or -1. */
static ptrdiff_t bucket_in_id(const char *file_id)
{
    return strspn(file_id, "0123456789") == 8 && file_id[8] == '-' ? strtol(file_id, NULL, 10) : -1;
}

static hl_status find_buckets(const hl_index *index, hl_partition *partition, hl_error *err)
{
    size_t count = index->settings->buckets;
    while (partition->by_bucket.count < count)
        hl_vec_push(&partition->by_bucket, NULL);
    for (size_t i = 0; i < partition->groups.count; i++) {
        hl_file_group *group = partition->groups.items[i];
        ptrdiff_t bucket = bucket_in_id(group->slice.file_id);
        if (bucket < 0 || (size_t)bucket >= count || partition->by_bucket.items[bucket])
            return hl_fail(err, HL_BAD_OPTION,
                           "the file group %s in partition '%s' does not fit an index of %zu buckets; give the "
                           "index and bucket count that the table was written with",
                           group->slice.file_id, partition->path, count);
        partition->by_bucket.items[bucket] = group;
    }
    return HL_OK;
}

/* So that the keys and logs of other parts' buckets are not read. */
static void keep_own_buckets(const hl_index *index, hl_partition *partition)
{
    size_t first = hl_first_part_of(partition->path, index->parts);
    partition->groups.count = 0;
    for (size_t i = 0; i < partition->by_bucket.count; i++)
        if (partition->by_bucket.items[i] && (first + i) % index->parts == index->part)
            hl_vec_push(&partition->groups, partition->by_bucket.items[i]);
}

/* A bucket's rows can be written blindly, leaving ordering to the merge, unless something that the merge would get
 * wrong is in play: a delete without an ordering value, or one that we alone remember. */
static hl_status needs_keys(const hl_index *index, const hl_partition *partition, bool *out, hl_error *err)
{
    const hl_write_settings *settings = index->settings;
    const hl_merge_rule *rule = &index->config->merge;
    *out = settings->merges_by_key;
    if (!*out || !settings->buckets)
        return HL_OK;
    bool logs_by_order = index->config->is_merge_on_read && rule->orders_base && settings->operation != HL_OP_DELETE;
    *out = index->tracks_buckets || settings->drops_duplicates || settings->operation == HL_OP_UPDATE ||
           settings->remember_deletes_ms || rule->fill != HL_FILL_NOTHING ||
           (logs_by_order && index->keying->delete_flags.count && !index->orders_deletes);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && logs_by_order && !*out && i < partition->groups.count; i++) {
        hl_merge_request request = hl_file_context_request(index->files, &partition->groups.items[i]->slice);
        if (request.slice->logs.count)
            status = hl_merge_find_forced_deletes(&request, out, err);
    }
    return status;
}

hl_status hl_index_examine(hl_index *index, hl_partition *partition, hl_error *err)
{
    if (partition->is_examined)
        return HL_OK;
    partition->is_examined = true;
    hl_status status = index->settings->buckets ? find_buckets(index, partition, err) : HL_OK;
    if (status == HL_OK && index->parts)
        keep_own_buckets(index, partition);
    if (status == HL_OK)
        status = needs_keys(index, partition, &partition->is_tracked, err);
    return status == HL_OK && partition->is_tracked ? load_keys(index, partition, err) : status;
}

/* Does to the directory what the merge will do with a row that was sent blindly. */
static hl_status replay_row(hl_index *index, hl_file_group *group, const hl_key_run *run, size_t row, hl_error *err)
{
    hl_directory *directory = &index->layout->directory;
    bool is_ordered = index->config->merge.orders_base && run->kinds[row] != HL_RECORD_FORCED_DELETE;
    hl_view ordering = is_ordered ? hl_column_view(run->ordering, row) : hl_view_at(NULL, 0);
    hl_key_entry *entry;
    hl_status status = hl_directory_find(directory, hl_index_salt(index, group->partition, run->hashes[row]),
                                         ordering.size, &entry, err);
    if (status != HL_OK || (is_ordered && (entry->state == HL_KEY_LIVE || entry->state == HL_KEY_DELETED) &&
                            hl_ordering_is_less(ordering, hl_directory_ordering(directory, entry))))
        return status;
    bool is_live = !hl_record_is_delete(run->kinds[row]);
    group->partition->key_count += (size_t)is_live - (entry->state == HL_KEY_LIVE);
    entry->state = is_live ? HL_KEY_LIVE : is_ordered ? HL_KEY_DELETED : HL_KEY_ERASED;
    entry->group = group->number;
    entry->stamp = index->stamp;
    if (is_ordered)
        hl_directory_set_ordering(directory, entry, ordering);
    return HL_OK;
}

static hl_status replay_pending(hl_index *index, hl_file_group *group, hl_error *err)
{
    hl_buf scratch = {0};
    hl_batch chunk = {0};
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < group->pending.chunks.count; i++) {
        status = hl_pending_load(&group->pending, i, index->spill, &scratch, &chunk, err);
        const hl_key_run run = hl_pending_key_run(&chunk);
        for (size_t row = 0; status == HL_OK && row < run.count; row++)
            status = replay_row(index, group, &run, row, err);
    }
    hl_column_free(&chunk);
    hl_buf_free(&scratch);
    return status;
}

hl_status hl_index_track_buckets(hl_index *index, hl_error *err)
{
    index->tracks_buckets = true;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < index->layout->partitions.count; i++) {
        hl_partition *partition = index->layout->partitions.items[i];
        if (!partition->is_examined || partition->is_tracked)
            continue;
        partition->is_tracked = true;
        status = load_keys(index, partition, err);
        for (size_t j = 0; status == HL_OK && j < partition->groups.count; j++)
            status = replay_pending(index, partition->groups.items[j], err);
    }
    return status;
}
