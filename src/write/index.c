#include "write/index.h"

#include "write/key_rules.h"
#include "write/placeholders.h"

enum {
    PREFETCH_DISTANCE = 12,
    IDLE_COMMITS = 100,
    KEYS_WORTH_FORGETTING = 1 << 20,
};

static hl_status count_new_partition(hl_index *index, hl_error *err)
{
    if (++index->new_partitions <= index->settings->max_new_partitions)
        return HL_OK;
    char *fields = hl_names_join(&index->config->partition_fields, ",");
    hl_error_set(err, HL_BAD_INPUT,
                 "partitioning by %s would make more than %zu new partitions in one commit. If it holds times, "
                 "add --partition-format yyyy-MM-dd; if so many are meant, raise --max-new-partitions",
                 fields, index->settings->max_new_partitions);
    free(fields);
    return HL_BAD_INPUT;
}

static hl_status reject_clash(const hl_index *index, const char *path, const char *clash, size_t row,
                              const hl_reject_handler *handler, hl_error *err)
{
    char *fields = hl_names_join(&index->config->partition_fields, ",");
    char *reason =
        hl_format("partition field %s: '%s' cannot name a folder beside the partition '%s', as one would lie inside "
                  "the other (--url-encode avoids that)",
                  fields, path, clash);
    hl_status status = hl_reject_row(handler, row, reason, err);
    free(reason);
    free(fields);
    return status;
}

/* Leaves *out NULL if the row was rejected. A delete makes no folder, so it may name any partition. */
static hl_status enter_partition(hl_index *index, const char *path, size_t row, bool is_delete,
                                 const hl_reject_handler *handler, hl_partition **out, hl_error *err)
{
    hl_partition *partition = *out = NULL;
    hl_status status = hl_layout_partition(index->layout, path, &partition, err);
    if (status == HL_OK && !is_delete && !partition->has_files && partition->claimed_stamp != index->stamp) {
        char *clash = NULL;
        status = hl_layout_claim_path(index->layout, path, &clash, err);
        if (clash) {
            status = reject_clash(index, path, clash, row, handler, err);
            free(clash);
            return status;
        }
        partition->claimed_stamp = index->stamp;
        if (status == HL_OK && !index->layout->ignores_files)
            status = count_new_partition(index, err);
    }
    if (status != HL_OK)
        return status;
    if (partition->used_stamp != index->stamp)
        hl_vec_push(&index->partitions, partition);
    partition->used_stamp = index->stamp;
    *out = partition;
    return HL_OK;
}

hl_status hl_index_admit(hl_index *index, const char *path, bool has_files, hl_error *err)
{
    hl_partition *partition;
    return enter_partition(index, path, 0, !has_files, NULL, &partition, err);
}

static hl_status examine_all(hl_index *index, hl_error *err)
{
    hl_status status = hl_layout_open_all(index->layout, err);
    for (size_t i = 0; status == HL_OK && i < index->layout->partitions.count; i++)
        status = hl_index_examine(index, index->layout->partitions.items[i], err);
    return status;
}

static void prefetch(const hl_index *index, const hl_row_keys *keys, size_t row)
{
    const hl_partition *partition = index->by_path.items[keys->partitions.items[row]];
    if (partition && partition->is_tracked)
        hl_directory_prefetch(&index->layout->directory, hl_index_salt(index, partition, keys->hashes.items[row]));
}

static hl_status route_rows(hl_index *index, const hl_batch *rows, const hl_row_keys *keys,
                            const hl_reject_handler *handler, hl_error *err)
{
    size_t count = rows->length;
    bool has_keys = index->settings->merges_by_key;
    bool may_have_placeholders =
        index->settings->deletes_everywhere && index->config->merge.fill == HL_FILL_UNAVAILABLE;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            prefetch(index, keys, i + PREFETCH_DISTANCE);
        if (keys->kinds.items[i] == HL_ROW_REJECTED)
            continue;
        hl_routed_row row = {.position = (uint32_t)i,
                             .kind = keys->kinds.items[i],
                             .bucket = index->settings->buckets ? keys->buckets.items[i] : 0};
        if (has_keys) {
            row.hash = keys->hashes.items[i];
            row.ordering = hl_column_view(&keys->ordering, i);
        }
        if (hl_row_keys_is_everywhere(keys, i) && index->config->partition_fields.count) {
            status = hl_route_everywhere(index, row, err);
            continue;
        }
        size_t path = keys->partitions.items[i];
        row.partition = index->by_path.items[path];
        if (!row.partition || (!row.partition->has_files && row.partition->claimed_stamp != index->stamp)) {
            status = enter_partition(index, keys->paths.items[path], i, hl_record_is_delete(row.kind), handler,
                                     &row.partition, err);
            if (row.partition)
                status = hl_index_examine(index, row.partition, err);
            index->by_path.items[path] = row.partition;
        }
        bool is_rejected = !row.partition;
        if (status == HL_OK && !is_rejected && may_have_placeholders)
            status = hl_reject_unfillable(index, rows, &row, handler, &is_rejected, err);
        if (status != HL_OK || is_rejected)
            continue;
        if (index->settings->operation == HL_OP_DELETE_PARTITION)
            index->applied++;
        else
            status = hl_route_row(index, &row, err);
    }
    return status;
}

static bool must_track_buckets(const hl_index *index, const hl_row_keys *keys)
{
    return keys->effects.count && index->settings->buckets && !index->tracks_buckets;
}

bool hl_index_may_read_again(const hl_index *index, const hl_row_keys *keys)
{
    bool has_unread_keys =
        index->settings->uses_record_index && (!index->finder.has_begun || index->finder.unread_groups);
    return index->settings->merges_by_key && (has_unread_keys || must_track_buckets(index, keys));
}

static hl_status prepare_for_effects(hl_index *index, const hl_row_keys *keys, hl_error *err)
{
    if (!keys->effects.count || !index->settings->merges_by_key)
        return HL_OK;
    hl_status status = must_track_buckets(index, keys) ? hl_index_track_buckets(index, err) : HL_OK;
    if (status != HL_OK || !memchr(keys->effects.items, HL_EFFECT_DELETE_EVERYWHERE, keys->effects.count))
        return status;
    index->searches_everywhere = true;
    return examine_all(index, err);
}

/* On this thread, in whose cache the rows are: waking another would cost more than the copy. */
static void deliver(hl_index *index, hl_file_group *group, const hl_batch *rows, const hl_row_keys *keys)
{
    bool is_first = group->pending.rows == 0;
    if (is_first)
        hl_vec_push(&index->touched, group);
    index->pending_bytes -= group->pending.bytes;
    hl_pending_add(&group->pending, index->keying, rows, keys, &group->picked, hl_buf_view(&group->picked_kinds));
    index->pending_bytes += group->pending.bytes;
    if (is_first && group->touched_stamp + 1 == index->stamp && !index->has_last_spilled)
        hl_pending_expect(&group->pending, group->touched_bytes);
    group->touched_stamp = index->stamp;
    group->touched_bytes = group->pending.bytes;
    group->picked.count = 0;
    group->picked_kinds.size = 0;
}

hl_status hl_index_route(hl_index *index, const hl_batch *rows, const hl_row_keys *keys,
                         const hl_reject_handler *handler, hl_error *err)
{
    hl_status status = HL_OK;
    if (!index->has_begun) {
        index->has_begun = true;
        if (index->settings->is_global && index->settings->merges_by_key)
            status = examine_all(index, err);
    }
    if (status == HL_OK && index->settings->uses_record_index && index->settings->merges_by_key)
        status = hl_key_finder_prepare(index, rows, keys, err);
    if (status == HL_OK)
        status = prepare_for_effects(index, keys, err);
    if (!index->settings->buckets && index->settings->operation != HL_OP_DELETE &&
        index->settings->operation != HL_OP_DELETE_PARTITION)
        hl_sizing_sample(&index->sizing, index->keying, rows);
    index->sizing.busy_partitions = HL_MAX(index->sizing.busy_partitions, keys->paths.count);
    index->receiving.count = 0;
    index->by_path.count = 0;
    while (index->by_path.count < keys->paths.count)
        hl_vec_push(&index->by_path, NULL);
    if (status == HL_OK)
        status = route_rows(index, rows, keys, handler, err);
    for (size_t i = 0; status == HL_OK && i < index->receiving.count; i++)
        deliver(index, index->receiving.items[i], rows, keys);
    return status;
}

/* Deleted keys and partitions that the stream has left behind stay in the directory. Once they are most of it, reading
 * the rest again costs less than keeping them. */
static bool is_mostly_unused(const hl_index *index)
{
    const hl_layout *layout = index->layout;
    size_t in_use = 0;
    for (size_t i = 0; i < layout->partitions.count; i++) {
        const hl_partition *partition = layout->partitions.items[i];
        if (index->settings->is_global || index->searches_everywhere ||
            index->stamp - partition->used_stamp <= IDLE_COMMITS)
            in_use += partition->key_count;
    }
    return hl_directory_size(&layout->directory) > 3 * in_use + KEYS_WORTH_FORGETTING;
}

void hl_index_forget(hl_index *index)
{
    hl_layout_reset(index->layout);
    hl_key_finder_free(&index->finder);
    hl_vec_free(&index->duplicates);
}

void hl_index_end_commit(hl_index *index)
{
    for (size_t i = 0; i < index->touched.count; i++) {
        hl_file_group *group = index->touched.items[i];
        hl_pending_free(&group->pending);
        hl_vec_free(&group->picked);
        hl_buf_free(&group->picked_kinds);
        group->new_keys = group->room = 0;
        group->takes_inserts = group->needs_base_file = false;
        group->partition->insert_target = NULL;
    }
    hl_key_finder_end_commit(&index->finder);
    index->has_begun = false;
    index->has_last_spilled = index->spill->size;
    index->sizing.busy_partitions = index->partitions.count;
    index->touched.count = index->partitions.count = 0;
    index->new_partitions = index->pending_bytes = index->applied = index->stale = index->dropped_deletes = 0;
    if (++index->stamp % IDLE_COMMITS == 0 && is_mostly_unused(index))
        hl_index_forget(index);
}

void hl_index_free(hl_index *index)
{
    hl_graves_free(&index->graves);
    hl_key_finder_free(&index->finder);
    hl_vec_free(&index->duplicates);
    hl_vec_free(&index->touched);
    hl_vec_free(&index->partitions);
    hl_vec_free(&index->receiving);
    hl_vec_free(&index->by_path);
}
