#include "write/key_finder.h"

#include "base/log.h"
#include "write/index.h"

/* Opening the index, and comparing a key, cost about as much as reading these. */
#define OPENING_BYTES (256 * HL_KIB)
#define KEY_BYTES 16

/* One pass over the index takes about as long as reading every key of the table, after which no look-up is needed. So
 * stopping there at most doubles the cost of whichever way would have been better. */
#define MIN_BUDGET_BYTES (16 * HL_MIB)

static hl_status read_group(hl_index *index, hl_file_group *group, hl_error *err)
{
    while (group->successor)
        group = group->successor;
    if (!group->has_unread_keys)
        return HL_OK;
    group->has_unread_keys = false;
    index->finder.unread_groups--;
    return hl_index_load_group(index, group, err);
}

static hl_status read_all_groups(hl_index *index, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < index->layout->groups.count; i++)
        status = read_group(index, index->layout->groups.items[i], err);
    hl_key_finder_free(&index->finder);
    index->finder.has_begun = true;
    return status;
}

static int compare_deletes(const void *a, const void *b)
{
    return hl_key_hash_compare(((const hl_logged_delete *)a)->hash, ((const hl_logged_delete *)b)->hash);
}

typedef struct delete_noter {
    hl_key_finder *finder;
    uint32_t group;
} delete_noter;

static void note_deletes(void *context, const hl_key_run *run)
{
    const delete_noter *self = context;
    for (size_t i = 0; i < run->count; i++)
        hl_vec_push(&self->finder->deletes, (hl_logged_delete){run->hashes[i], self->group});
}

static hl_status begin(hl_index *index, hl_error *err)
{
    hl_key_finder *finder = &index->finder;
    const hl_file_groups *groups = &index->layout->groups;
    const size_t most_deletes = index->layout->directory_bytes / 8 / sizeof(hl_logged_delete);
    hl_status status = HL_OK;
    finder->has_begun = true;
    for (size_t i = 0; status == HL_OK && i < groups->count && finder->deletes.count <= most_deletes; i++) {
        const hl_file_group *group = groups->items[i];
        finder->unread_groups += group->has_unread_keys;
        if (!group->has_unread_keys || !group->slice.logs.count)
            continue;
        const hl_merge_request request = hl_file_context_request(index->files, &group->slice);
        status = hl_merge_visit_deletes(&request, note_deletes, &(delete_noter){finder, group->number}, err);
    }
    if (status == HL_OK && finder->deletes.count > most_deletes)
        return read_all_groups(index, err);
    hl_vec_sort(&finder->deletes, compare_deletes);
    return status;
}

static hl_status read_groups_that_delete(hl_index *index, hl_key_hash hash, hl_error *err)
{
    const hl_logged_delete *all = index->finder.deletes.items;
    const size_t count = index->finder.deletes.count;
    const hl_logged_delete *found =
        count ? bsearch(&(hl_logged_delete){hash}, all, count, sizeof *all, compare_deletes) : NULL;
    while (found && found > all && hl_key_hash_equal(found[-1].hash, hash))
        found--;
    hl_status status = HL_OK;
    for (; status == HL_OK && found && found < all + count && hl_key_hash_equal(found->hash, hash); found++)
        status = read_group(index, index->layout->groups.items[found->group], err);
    return status;
}

/* A key that one group has deleted may be live in another. */
static hl_status list_unsettled_keys(hl_index *index, const hl_batch *rows, const hl_row_keys *keys, hl_column *out,
                                     hl_error *err)
{
    const hl_column *texts = keys->keys.length ? &keys->keys : &rows->children[hl_keying_key_column(index->keying)];
    hl_status status = HL_OK;
    for (size_t row = 0; status == HL_OK && row < rows->length; row++) {
        if (keys->kinds.items[row] == HL_ROW_REJECTED)
            continue;
        const hl_key_entry *entry;
        hl_view ordering;
        status = hl_directory_peek(&index->layout->directory, keys->hashes.items[row], &entry, &ordering, err);
        if (status != HL_OK || (entry && (entry->state == HL_KEY_LIVE || entry->stamp > HL_LOADED_STAMP)))
            continue;
        hl_column_append_view(out, hl_column_view(texts, row));
        status = read_groups_that_delete(index, keys->hashes.items[row], err);
    }
    return status;
}

static hl_status open_record_index(hl_key_finder *finder, const hl_journal *journal, hl_error *err)
{
    if (!hl_metadata_has_index(journal->table, HL_RECORD_INDEX))
        return hl_fail(err, HL_UNSUPPORTED, "there is no record index yet");
    hl_status status = hl_metadata_store_open(journal->table, &journal->timeline, &finder->store, err);
    if (status == HL_OK)
        status = hl_metadata_check_current(finder->store, err);
    return status == HL_OK ? hl_record_index_open(finder->store, &finder->record_index, err) : status;
}

static hl_status spend(hl_key_finder *finder, size_t key_count, hl_error *err)
{
    const hl_file_slices *slices = &finder->record_index.slices;
    const uint64_t index_bytes = hl_record_index_cost(slices->items, slices->count, SIZE_MAX);
    finder->spent_bytes +=
        OPENING_BYTES + key_count * KEY_BYTES + hl_record_index_cost(slices->items, slices->count, key_count);
    return finder->spent_bytes <= HL_MAX(index_bytes, MIN_BUDGET_BYTES)
               ? HL_OK
               : hl_fail(err, HL_UNSUPPORTED, "that is quicker than so many look-ups");
}

static hl_status look_up(hl_index *index, const hl_column *keys, hl_file_groups *out, hl_error *err)
{
    hl_key_finder *finder = &index->finder;
    hl_group_names names = {0};
    hl_status status = finder->store ? HL_OK : open_record_index(finder, index->layout->journal, err);
    if (status == HL_OK)
        status = spend(finder, keys->length, err);
    if (status == HL_OK)
        status = hl_record_index_find(&finder->record_index, keys, &names, err);
    for (size_t i = 0; status == HL_OK && i < names.count; i++) {
        const hl_group_name *name = &names.items[i];
        ptrdiff_t partition = hl_intern_find(&index->layout->paths, hl_view_of(name->partition));
        hl_file_group *group =
            partition < 0 ? NULL : hl_partition_find_group(index->layout->partitions.items[partition], name->file_id);
        if (group)
            hl_vec_push(out, group);
        else if (name->key_count)
            status = hl_fail(err, HL_UNSUPPORTED, "the record index names a file group that is gone");
    }
    hl_group_names_free(&names);
    return status;
}

static hl_status read_groups_that_hold(hl_index *index, const hl_column *keys, hl_error *err)
{
    hl_file_groups groups = {0};
    hl_status status = look_up(index, keys, &groups, err);
    if (status != HL_OK) {
        hl_log(status == HL_UNSUPPORTED ? HL_LOG_DEBUG : HL_LOG_WARNING,
               "reading all keys in place of the record index: %s", err->message);
        status = read_all_groups(index, err);
    }
    for (size_t i = 0; status == HL_OK && i < groups.count; i++)
        status = read_group(index, groups.items[i], err);
    hl_vec_free(&groups);
    return status;
}

hl_status hl_key_finder_prepare(hl_index *index, const hl_batch *rows, const hl_row_keys *keys, hl_error *err)
{
    hl_key_finder *finder = &index->finder;
    hl_column unsettled = hl_column_of(HL_TYPE_STRING);
    hl_status status = finder->has_begun ? HL_OK : begin(index, err);
    if (status == HL_OK && finder->unread_groups && rows->length)
        status = list_unsettled_keys(index, rows, keys, &unsettled, err);
    if (status == HL_OK && finder->unread_groups && unsettled.length)
        status = read_groups_that_hold(index, &unsettled, err);
    hl_column_free(&unsettled);
    return status;
}

void hl_key_finder_end_commit(hl_key_finder *finder)
{
    hl_record_index_free(&finder->record_index);
    hl_metadata_store_free(finder->store);
    finder->store = NULL;
}

void hl_key_finder_free(hl_key_finder *finder)
{
    hl_key_finder_end_commit(finder);
    hl_vec_free(&finder->deletes);
    *finder = (hl_key_finder){0};
}
