#include "read/slices.h"

#include "read/metadata_plan.h"
#include "read/overtaken.h"
#include "storage/overlap.h"
#include "table/partition_value.h"

typedef struct listing {
    const hl_snapshot *snapshot;
    const hl_predicate *predicates;
    size_t predicate_count;
    hl_names partitions;
    hl_file_slices *slices; /* For each partition. */
} listing;

static hl_status list_partition(void *context, size_t index, hl_error *err)
{
    listing *self = context;
    const hl_snapshot *snapshot = self->snapshot;
    const char *partition = self->partitions.items[index];
    if (!hl_partition_may_match(snapshot->table, &snapshot->schema, partition, self->predicates, self->predicate_count))
        return HL_OK;
    return hl_file_view_latest(snapshot->view, partition, &self->slices[index], err);
}

void hl_snapshot_add_slice(const hl_snapshot *snapshot, hl_file_slice *slice, hl_file_slices *out)
{
    while (snapshot->is_read_optimized && slice->logs.count > 0)
        free(slice->logs.items[--slice->logs.count].name);
    if ((slice->base.name || slice->logs.count > 0) &&
        (!snapshot->is_incremental || hl_changes_has_group(&snapshot->changes, slice)))
        hl_vec_push(out, *slice);
    else
        hl_file_slice_free(slice);
}

static hl_status list_slices(const hl_snapshot *snapshot, const hl_predicate *predicates, size_t predicate_count,
                             hl_file_slices *out, hl_error *err)
{
    listing self = {snapshot, predicates, predicate_count};
    hl_status status = HL_OK;
    if (snapshot->is_incremental && !snapshot->changes.has_all_groups)
        hl_changes_list_partitions(&snapshot->changes, &self.partitions);
    else
        status = hl_file_view_partitions(snapshot->view, &self.partitions, err);
    self.slices = hl_alloc(self.partitions.count, sizeof *self.slices);
    hl_storage *storage = snapshot->table->storage;
    if (status == HL_OK)
        status = storage->remote
                     ? hl_storage_each(storage, self.partitions.count, list_partition, &self, err)
                     : hl_pool_run(snapshot->runtime->pool, self.partitions.count, list_partition, &self, err);
    for (size_t i = 0; i < self.partitions.count; i++) {
        for (size_t j = 0; j < self.slices[i].count; j++)
            hl_snapshot_add_slice(snapshot, &self.slices[i].items[j], out);
        hl_vec_free(&self.slices[i]);
    }
    free(self.slices);
    hl_names_free(&self.partitions);
    return status;
}

hl_status hl_snapshot_list_slices(const hl_snapshot *snapshot, const hl_predicate *predicates, size_t predicate_count,
                                  hl_file_slices *out, hl_error *err)
{
    const bool asks_first = hl_metadata_plan_beats_listing(snapshot, predicate_count);
    hl_status status = asks_first && hl_metadata_plan(snapshot, predicates, predicate_count, out)
                           ? HL_OK
                           : list_slices(snapshot, predicates, predicate_count, out, err);
    if (status == HL_OK && !asks_first && hl_metadata_plan_beats_reading(snapshot, predicate_count, out))
        (void)hl_metadata_plan(snapshot, predicates, predicate_count, out);
    return status == HL_OK ? hl_snapshot_check_not_overtaken(snapshot, err) : status;
}
