#include "read/metadata_plan.h"

#include "base/log.h"
#include "metadata/file_listing.h"
#include "metadata/record_index.h"
#include "read/skipping.h"
#include "read/slices.h"
#include "read/wanted_keys.h"
#include "table/partition_value.h"

/* Opening the metadata table takes a few milliseconds. On the local disk, that is as long as listing some hundreds of
 * files, whose index has this size, or as reading these bytes, with so many counted for opening a file. */
#define LARGE_LISTING_BYTES (16 * HL_KIB)
#define WORTH_SKIPPING_BYTES (4 * HL_MIB)
#define OPENING_BYTES (64 * HL_KIB)

typedef struct plan {
    const hl_snapshot *snapshot;
    hl_skipping skipping;
    hl_metadata_reader *listing; /* NULL until it is needed. */
    hl_file_slices slices;
} plan;

static hl_status open_listing(plan *self, hl_error *err)
{
    return self->listing ? HL_OK : hl_file_listing_open(self->skipping.store, &self->listing, err);
}

static bool may_match(const plan *self, const char *partition)
{
    return hl_partition_may_match(self->snapshot->table, &self->snapshot->schema, partition, self->skipping.predicates,
                                  self->skipping.predicate_count);
}

/* The view holds the index against what the active commits wrote. */
static hl_status find_slices(plan *self, const char *partition, hl_file_slices *out, hl_error *err)
{
    hl_entries files = {0};
    hl_status status = open_listing(self, err);
    if (status != HL_OK)
        return status;
    status = hl_file_listing_files(self->listing, partition, &files, err);
    if (status == HL_OK)
        status = hl_file_view_judge(self->snapshot->view, partition, &files, out, NULL, err);
    else if (status == HL_NOT_FOUND)
        status = hl_file_view_latest(self->snapshot->view, partition, out, err);
    hl_entries_free(&files);
    return status;
}

static hl_status add_partition(plan *self, const char *partition, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = find_slices(self, partition, &slices, err);
    for (size_t i = 0; i < slices.count; i++)
        hl_snapshot_add_slice(self->snapshot, &slices.items[i], &self->slices);
    hl_vec_free(&slices);
    return status;
}

static hl_status plan_by_statistics(plan *self, hl_error *err)
{
    hl_names partitions = {0};
    hl_status status = open_listing(self, err);
    if (status == HL_OK)
        status = hl_file_listing_partitions(self->listing, &partitions, err);
    hl_file_view_add_written_partitions(self->snapshot->view, &partitions);
    hl_names matching = {0};
    for (size_t i = 0; i < partitions.count; i++)
        if (may_match(self, partitions.items[i]))
            hl_names_add(&matching, partitions.items[i]);
    if (status == HL_OK)
        status = hl_skip_partitions(&self->skipping, &matching, err);
    for (size_t i = 0; status == HL_OK && i < matching.count; i++)
        status = add_partition(self, matching.items[i], err);
    hl_names_free(&matching);
    hl_names_free(&partitions);
    return status == HL_OK ? hl_skip_slices(&self->skipping, &self->slices, err) : status;
}

/* Hudi 0.14 leaves the keys of overwritten groups in the index. Nothing tells such an entry from a wrong one. */
static hl_status add_groups(plan *self, const hl_group_names *groups, hl_error *err)
{
    hl_file_slices slices = {0};
    hl_status status = HL_OK;
    for (size_t i = 0, at = 0; status == HL_OK && i < groups->count; i++) {
        const hl_group_name *group = &groups->items[i];
        if (!may_match(self, group->partition))
            continue;
        if (i == 0 || strcmp(group->partition, group[-1].partition) != 0) {
            hl_file_slices_free(&slices);
            status = find_slices(self, group->partition, &slices, err);
            at = 0;
        }
        while (at < slices.count && strcmp(slices.items[at].file_id, group->file_id) < 0)
            at++;
        if (at < slices.count && strcmp(slices.items[at].file_id, group->file_id) == 0)
            hl_vec_push(&self->slices, hl_file_slice_copy(&slices.items[at]));
        else if (status == HL_OK && group->key_count)
            status = hl_fail(err, HL_UNSUPPORTED, "the record index names a file group that is gone");
    }
    hl_file_slices_free(&slices);
    return status;
}

/* HL_UNSUPPORTED if the record index cannot answer. A base file alone may still hold a key that the index has lost. */
static hl_status plan_by_keys(plan *self, hl_error *err)
{
    hl_column keys = hl_column_of(HL_TYPE_STRING);
    hl_record_index index = {0};
    hl_group_names groups = {0};
    hl_wanted_keys(&self->snapshot->table->config, self->skipping.predicates, self->skipping.predicate_count, &keys);
    hl_status status = keys.length && !self->snapshot->is_read_optimized
                           ? hl_record_index_open(self->skipping.store, &index, err)
                           : HL_UNSUPPORTED;
    if (status == HL_OK)
        status = hl_record_index_find(&index, &keys, &groups, err);
    if (status == HL_OK)
        status = add_groups(self, &groups, err);
    hl_group_names_free(&groups);
    hl_record_index_free(&index);
    hl_column_free(&keys);
    return status;
}

static hl_status make_plan(plan *self, hl_error *err)
{
    const hl_snapshot *snapshot = self->snapshot;
    hl_status status = hl_metadata_store_open(snapshot->table, &snapshot->timeline, &self->skipping.store, err);
    if (status == HL_OK)
        status = hl_metadata_check_current(self->skipping.store, err);
    if (status != HL_OK)
        return status;
    status = plan_by_keys(self, err);
    if (status != HL_UNSUPPORTED)
        return status;
    hl_file_slices_free(&self->slices);
    return plan_by_statistics(self, err);
}

/* It describes the present alone, and a restore takes it back in steps. */
static bool can_serve(const hl_snapshot *snapshot)
{
    return snapshot->metadata_use != HL_METADATA_UNUSED && hl_metadata_has_index(snapshot->table, HL_FILES_INDEX) &&
           !hl_snapshot_as_of(snapshot) && !snapshot->is_incremental && hl_timeline_first_write(&snapshot->timeline) &&
           !hl_timeline_oldest_pending(&snapshot->timeline, HL_ACTION_RESTORE);
}

static bool has_many_files(hl_storage *storage)
{
    hl_entries entries = {0};
    hl_error ignored;
    bool is_listed = storage->ops->list(storage, HL_METADATA_DIR "/" HL_FILES_INDEX, &entries, &ignored) == HL_OK;
    bool has_many = false;
    for (size_t i = 0; is_listed && i < entries.count; i++)
        has_many |= hl_text_ends_with(entries.items[i].name, ".hfile") && entries.items[i].size >= LARGE_LISTING_BYTES;
    hl_entries_free(&entries);
    return has_many;
}

bool hl_metadata_plan_beats_listing(const hl_snapshot *snapshot, size_t predicate_count)
{
    hl_table *table = snapshot->table;
    if (!can_serve(snapshot) || snapshot->metadata_use == HL_METADATA_ALWAYS)
        return can_serve(snapshot);
    return table->storage->remote ? predicate_count || table->config.partition_fields.count
                                  : has_many_files(table->storage);
}

bool hl_metadata_plan_beats_reading(const hl_snapshot *snapshot, size_t predicate_count, const hl_file_slices *slices)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < slices->count; i++)
        bytes += slices->items[i].base.size + hl_file_slice_log_bytes(&slices->items[i]) +
                 (1 + slices->items[i].logs.count) * OPENING_BYTES;
    return predicate_count && bytes >= WORTH_SKIPPING_BYTES && can_serve(snapshot);
}

bool hl_metadata_plan(const hl_snapshot *snapshot, const hl_predicate *predicates, size_t predicate_count,
                      hl_file_slices *out)
{
    plan self = {snapshot, {NULL, &snapshot->schema, predicates, predicate_count}};
    hl_error err;
    hl_status status = make_plan(&self, &err);
    if (status == HL_OK) {
        hl_file_slices_free(out);
        *out = self.slices;
    } else {
        const bool is_absent = status == HL_NOT_FOUND && !self.skipping.store;
        hl_log(is_absent ? HL_LOG_DEBUG : HL_LOG_WARNING, "listing %s, since its metadata table cannot be used: %s",
               snapshot->table->storage->location, err.message);
        hl_file_slices_free(&self.slices);
    }
    hl_metadata_reader_free(self.listing);
    hl_metadata_store_free(self.skipping.store);
    return status == HL_OK;
}
