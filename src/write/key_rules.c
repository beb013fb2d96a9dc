#include "write/key_rules.h"

#include "read/ordering.h"

static void send(hl_index *index, hl_file_group *group, const hl_routed_row *row, hl_record_kind kind)
{
    HL_ASSERT(group); /* A live key has one. */
    if (group->picked.count == 0)
        hl_vec_push(&index->receiving, group);
    hl_vec_push(&group->picked, row->position);
    hl_buf_append_byte(&group->picked_kinds, (int)kind);
}

/* Where a key goes that the table does not have. */
static hl_file_group *home_for(hl_index *index, const hl_routed_row *row)
{
    if (!index->settings->buckets)
        return hl_sizing_place(&index->sizing, index->layout, row->partition);
    hl_file_group **bucket = &row->partition->by_bucket.items[row->bucket];
    if (!*bucket)
        *bucket = hl_layout_add_group(index->layout, row->partition, row->bucket);
    return *bucket;
}

/* Plain inserts, and buckets that leave ordering to the merge. */
static void route_blindly(hl_index *index, const hl_routed_row *row)
{
    hl_record_kind kind = row->kind;
    if (hl_record_is_delete(kind) && !index->settings->merges_by_key) {
        index->stale++;
        index->dropped_deletes++;
        return;
    }
    if (kind == HL_RECORD_DELETE && !index->config->merge.orders_base)
        kind = HL_RECORD_FORCED_DELETE;
    send(index, home_for(index, row), row, kind);
    index->applied++;
}

static hl_file_group *group_of(const hl_index *index, const hl_key_entry *entry)
{
    hl_file_group *group = entry->group == HL_NO_GROUP ? NULL : index->layout->groups.items[entry->group];
    while (group && group->successor)
        group = group->successor;
    return group;
}

/* A delete counts for as long as it would for Java: until it is merged into a base file, or, if it found nothing to
 * delete, until its commit ends. A bucket's key returns to the same group, where readers meet the delete until the
 * compaction has completed. */
static void expire_delete(const hl_index *index, hl_key_entry *entry)
{
    if (entry->state != HL_KEY_DELETED && entry->state != HL_KEY_ERASED)
        return;
    const hl_file_group *group = group_of(index, entry);
    if (group && group->slice.is_compacting && index->settings->buckets)
        return;
    if (group ? entry->stamp <= group->folded_stamp : entry->stamp != index->stamp) {
        entry->state = HL_KEY_ABSENT;
        entry->group = HL_NO_GROUP;
    }
}

/* Writing a key that is stored several times leaves one row at most. A log would reach only the first copy in a file,
 * and would hide none from Java's index, so these groups get new base files. */
static void remove_duplicates(hl_index *index, hl_key_entry *entry, const hl_routed_row *row)
{
    const hl_duplicate *all = index->duplicates.items;
    size_t first = 0;
    for (size_t end = index->duplicates.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (hl_key_hash_compare(all[middle].hash, entry->hash) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < index->duplicates.count && hl_key_hash_equal(all[i].hash, entry->hash); i++) {
        hl_file_group *group = index->layout->groups.items[all[i].group];
        group->needs_base_file = true;
        if (all[i].group != entry->group)
            send(index, group, row, HL_RECORD_FORCED_DELETE);
    }
    entry->is_duplicated = false;
}

/* The ordering is settled here, so to the merge every such delete is a forced one. */
static void apply_delete(hl_index *index, hl_key_entry *entry, const hl_routed_row *row, bool is_ordered)
{
    hl_file_group *group = group_of(index, entry);
    bool was_live = entry->state == HL_KEY_LIVE;
    /* A second delete is logged only to raise the first one's value. After a forced one, that value could still be
     * below the base row's, which would then come back. */
    bool raises = group && is_ordered && index->orders_deletes && entry->state == HL_KEY_DELETED;
    if (was_live || raises)
        send(index, group, row, HL_RECORD_FORCED_DELETE);
    if (raises)
        group->needs_base_file |= group->has_unsure_deletes;
    *(was_live ? &index->applied : &index->stale) += 1;
    if (was_live)
        group->partition->key_count--;
    if (!was_live && !is_ordered)
        return;
    if (entry->state == HL_KEY_ERASED && group)
        group->has_unsure_deletes = true; /* The base row's value is about to be overwritten. */
    if (is_ordered)
        hl_directory_set_ordering(&index->layout->directory, entry, row->ordering);
    entry->state = is_ordered ? HL_KEY_DELETED : HL_KEY_ERASED;
    entry->stamp = index->stamp;
}

/* Hudi 1.0 fails to read a log record that follows a delete without an ordering value. */
static bool may_follow_delete_in_log(const hl_index *index)
{
    return !index->files || index->files->table->dialect.has_ordered_deletes || !index->config->merge.orders_logs;
}

static void apply_row(hl_index *index, hl_key_entry *entry, const hl_routed_row *row, bool is_lower)
{
    const hl_merge_rule *rule = &index->config->merge;
    bool fills = rule->fill != HL_FILL_NOTHING;
    bool is_forced = index->settings->operation == HL_OP_UPDATE;
    bool is_live = entry->state == HL_KEY_LIVE;
    hl_file_group *group = group_of(index, entry);
    if (group && group->partition != row->partition) {
        /* After a delete in a log, Java's global indexes would find the key in two base files, and duplicate it. */
        group->needs_base_file = true;
        group->partition->key_count -= is_live;
        send(index, group, row, HL_RECORD_FORCED_DELETE);
        group = NULL;
        is_live = false;
    }

    /* A deleted key is still in its base file, where Java's index finds it, so it returns to the same group. A new base
     * file is needed whenever a reader, merging a log record with what is there, would not end up with this row. */
    if (!group)
        group = home_for(index, row);
    else if (is_live)
        group->needs_base_file |= is_forced && (is_lower || fills || rule->orders_logs != rule->orders_base);
    else
        group->needs_base_file |= is_lower || fills || group->has_unsure_deletes || !may_follow_delete_in_log(index);

    bool leaves_it_to_merge = is_live && !is_forced && (fills || !rule->orders_base);
    send(index, group, row, leaves_it_to_merge ? HL_RECORD_ROW : HL_RECORD_REPLACEMENT);
    index->applied++;
    group->new_keys += !is_live;
    row->partition->key_count += !is_live;
    /* In one store: the processor cannot pass a narrow one on to a wider load. */
    *entry = (hl_key_entry){entry->hash, group->number, HL_KEY_LIVE, entry->is_duplicated, index->stamp};
    hl_directory_set_ordering(&index->layout->directory, entry,
                              rule->orders_base ? row->ordering : hl_view_at(NULL, 0));
}

static hl_status route_known(hl_index *index, hl_key_entry *entry, const hl_routed_row *row, hl_error *err)
{
    const hl_merge_rule *rule = &index->config->merge;
    bool is_delete = hl_record_is_delete(row->kind);
    bool is_live = entry->state == HL_KEY_LIVE;
    bool obeys_order =
        rule->orders_base && row->kind != HL_RECORD_FORCED_DELETE && index->settings->operation != HL_OP_UPDATE;
    bool is_lower = rule->orders_base && entry->state != HL_KEY_ABSENT &&
                    hl_ordering_is_less(row->ordering, hl_directory_ordering(&index->layout->directory, entry));
    bool is_stale = obeys_order && is_lower && entry->state != HL_KEY_ERASED;
    bool is_duplicate = index->settings->drops_duplicates && is_live && entry->stamp != index->stamp;

    hl_status status = HL_OK;
    if (obeys_order && !is_live && !is_stale)
        status = hl_graves_outrank(&index->graves, entry->hash, row->ordering, &is_stale, err);
    /* A replayed Debezium event has nothing to add to a whole row, and would fill a placeholder with an old value. */
    bool may_fill =
        rule->fill == HL_FILL_NULLS || (rule->fill == HL_FILL_UNAVAILABLE && !index->settings->deletes_everywhere);
    if (is_stale && !is_duplicate && is_live && !is_delete && may_fill) {
        send(index, group_of(index, entry), row, HL_RECORD_ROW); /* It loses, but may fill the winner's gaps. */
        index->applied++;
        return status;
    }
    if (is_stale || is_duplicate) {
        index->stale++;
        index->dropped_deletes += is_duplicate && is_delete;
        return status;
    }

    if (entry->is_duplicated)
        remove_duplicates(index, entry, row);
    if (!is_delete) {
        apply_row(index, entry, row, is_lower);
        return status;
    }
    apply_delete(index, entry, row, obeys_order);
    return status == HL_OK && obeys_order ? hl_graves_dig(&index->graves, entry->hash, row->ordering, err) : status;
}

hl_status hl_route_row(hl_index *index, const hl_routed_row *row, hl_error *err)
{
    if (!row->partition->is_tracked) {
        route_blindly(index, row);
        return HL_OK;
    }
    hl_key_entry *entry;
    size_t ordering_size = index->config->merge.orders_base ? row->ordering.size : 0;
    hl_status status = hl_directory_find(&index->layout->directory, hl_index_salt(index, row->partition, row->hash),
                                         ordering_size, &entry, err);
    if (status != HL_OK)
        return status;
    expire_delete(index, entry);
    return route_known(index, entry, row, err);
}

hl_status hl_route_everywhere(hl_index *index, hl_routed_row row, hl_error *err)
{
    hl_layout *layout = index->layout;
    if (index->settings->is_global && index->settings->merges_by_key && layout->partitions.count) {
        row.partition = layout->partitions.items[0]; /* Any will do: the key's entry names the group. */
        return hl_route_row(index, &row, err);
    }
    size_t applied = index->applied;
    size_t stale = index->stale;
    size_t dropped_deletes = index->dropped_deletes;
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && index->settings->merges_by_key && i < layout->partitions.count; i++) {
        const hl_key_entry *entry;
        hl_view ordering;
        row.partition = layout->partitions.items[i];
        status = hl_directory_peek(&layout->directory, hl_index_salt(index, row.partition, row.hash), &entry, &ordering,
                                   err);
        if (status == HL_OK && entry && entry->state != HL_KEY_ABSENT)
            status = hl_route_row(index, &row, err);
    }
    /* It is one row, however many partitions heard of it. */
    bool is_applied = index->applied > applied;
    index->applied = applied + is_applied;
    index->stale = stale + !is_applied;
    index->dropped_deletes =
        dropped_deletes + (index->dropped_deletes > dropped_deletes || !index->settings->merges_by_key);
    return status;
}
