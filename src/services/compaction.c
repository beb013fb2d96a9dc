#include "services/compaction.h"

#include "base/log.h"
#include "services/compaction_policy.h"
#include "table/file_name.h"
#include "write/markers.h"
#include "write/rollback.h"

struct hl_compaction {
    hl_writer *writer; /* For the coordinator alone. */
    hl_pool *pool;
    hl_instant instant;
    hl_file_context files;
    hl_file_slices slices;
    hl_names names;       /* Of the new base files, */
    hl_write_stat *stats; /* and their figures, in the order of `slices`. */
};

static const hl_instant *oldest_pending(const hl_timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].action == HL_ACTION_COMPACTION && timeline->items[i].state != HL_STATE_COMPLETED)
            return &timeline->items[i];
    return NULL;
}

/* The group of each slice, or NULL where it has been replaced. Only while the instant is pending. */
static hl_status find_groups(hl_compaction *self, hl_file_groups *out, hl_error *err)
{
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < self->slices.count; i++) {
        hl_partition *partition;
        status = hl_layout_partition(&self->writer->layout, self->slices.items[i].partition, &partition, err);
        if (status == HL_OK)
            hl_vec_push(out, hl_partition_find_group(partition, self->slices.items[i].file_id));
    }
    return status;
}

/* A plan has only names, and damage to a log can be told only by how much of it was committed. */
static hl_status find_committed_sizes(hl_compaction *self, hl_error *err)
{
    hl_file_groups groups = {0};
    hl_status status = find_groups(self, &groups, err);
    for (size_t i = 0; i < groups.count; i++) {
        hl_file_slice *planned = &self->slices.items[i];
        for (size_t j = 0; groups.items[i] && j < groups.items[i]->slice.logs.count; j++) {
            const hl_data_file *known = &groups.items[i]->slice.logs.items[j];
            for (size_t k = 0; k < planned->logs.count; k++)
                if (strcmp(planned->logs.items[k].name, known->name) == 0)
                    planned->logs.items[k].committed_size = known->committed_size;
        }
    }
    hl_vec_free(&groups);
    return status;
}

/* The files of an earlier try would pass for this one's once the instant completes. */
static hl_status take_up(hl_compaction *self, hl_error *err)
{
    hl_table *table = self->writer->journal.table;
    json_t *plan = NULL;
    hl_instant_files leftovers = {0};
    hl_status status = hl_instant_read(table, &self->instant, HL_STATE_REQUESTED, &plan, err);
    if (status == HL_OK)
        status = hl_compaction_plan_decode(plan, &self->slices, err);
    if (status == HL_OK)
        status = find_committed_sizes(self, err);
    if (status == HL_OK && self->instant.state == HL_STATE_INFLIGHT)
        status = hl_instant_files_find(table, &self->instant, &leftovers, err);
    if (status == HL_OK)
        status = hl_undo_files(table, &self->instant.time, NULL, &leftovers, err);
    if (status == HL_OK)
        status = hl_markers_remove(table, &self->instant.time, err);
    hl_instant_files_free(&leftovers);
    json_decref(plan);
    return status;
}

static hl_status plan_due(hl_compaction *self, bool is_forced, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_file_groups groups = {0};
    hl_status status = hl_compaction_choose(writer, is_forced, &groups, err);
    for (size_t i = 0; status == HL_OK && i < groups.count; i++)
        hl_vec_push(&self->slices, hl_file_slice_copy(&groups.items[i]->slice));
    if (self->slices.count) {
        json_t *plan = hl_compaction_plan_encode(self->slices.items, self->slices.count);
        status = hl_journal_request(&writer->journal, HL_ACTION_COMPACTION, plan, &self->instant, err);
        json_decref(plan);
    }
    for (size_t i = 0; status == HL_OK && i < groups.count; i++) {
        hl_file_group *group = groups.items[i];
        group->slice.is_compacting = true;
        group->slice.base_instant = self->instant.time;
        group->folded_stamp = writer->index.stamp - 1;
        group->has_unsure_deletes = false;
    }
    hl_vec_free(&groups);
    return status;
}

static hl_status start(hl_compaction *self, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_buf markers = {0};
    self->stats = hl_alloc(self->slices.count, sizeof *self->stats);
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && i < self->slices.count; i++) {
        const hl_file_slice *slice = &self->slices.items[i];
        hl_vec_push(&self->names, hl_base_file_name(slice->file_id, &self->instant.time, (unsigned)i, 0));
        self->stats[i] = (hl_write_stat){
            .partition = slice->partition, .file_id = slice->file_id, .name = self->names.items[i], .previous = slice};
        hl_markers_add(writer->journal.table, slice->partition, self->names.items[i], !slice->base.name, &markers);
    }
    status = hl_journal_start(&writer->journal, &self->instant, NULL, err);
    if (status == HL_OK)
        status = hl_markers_write(writer->journal.table, &self->instant.time, hl_buf_view(&markers), err);
    if (status == HL_OK)
        status = hl_file_context_init(&self->files, writer->journal.table, &writer->journal.timeline,
                                      &writer->schema.fields, &writer->settings, writer->runtime, err);
    hl_buf_free(&markers);
    return status;
}

hl_status hl_compaction_begin(hl_writer *writer, bool is_forced, hl_compaction **out, hl_error *err)
{
    *out = NULL;
    if (!writer->journal.table || !writer->config.is_merge_on_read || !hl_writer_schema(writer) ||
        writer->layout.ignores_files)
        return HL_OK;
    hl_compaction *self = hl_new(hl_compaction);
    *self = (hl_compaction){.writer = writer, .pool = writer->runtime->pool};
    const hl_instant *pending = oldest_pending(&writer->journal.timeline);
    if (pending)
        self->instant = *pending;
    hl_status status = pending ? take_up(self, err) : plan_due(self, is_forced, err);
    if (status == HL_OK && hl_time_is_set(&self->instant.time) && (status = start(self, err)) == HL_OK)
        *out = self;
    else
        hl_compaction_free(self);
    return status;
}

static hl_status compact_slice(void *context, size_t number, hl_error *err)
{
    hl_compaction *self = context;
    hl_merge_request request = hl_file_context_request(&self->files, &self->slices.items[number]);
    request.as_of = &self->instant.time;
    hl_merge *merge = NULL;
    hl_status status = hl_merge_open(&request, &merge, err);
    if (status == HL_OK)
        status = hl_write_merged(&self->files, merge, &self->stats[number], err);
    hl_merge_free(merge);
    return status;
}

hl_status hl_compaction_run(hl_compaction *self, hl_error *err)
{
    hl_status status = hl_pool_run(self->pool, self->slices.count, compact_slice, self, err);
    if (status != HL_OK)
        hl_error_add_context(err, "compaction %s", self->instant.time.text);
    return status;
}

void hl_compaction_cancel(hl_compaction *self)
{
    self->files.is_cancelled = true;
}

static size_t count_merged_logs(const hl_file_slice *now, const hl_file_slice *planned)
{
    size_t count = 0;
    for (size_t i = 0; i < planned->logs.count; i++)
        for (size_t j = count; j < now->logs.count; j++)
            if (strcmp(now->logs.items[j].name, planned->logs.items[i].name) == 0)
                count = j + 1;
    return count;
}

hl_status hl_compaction_complete(hl_compaction *self, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_properties extra = {0};
    hl_properties_set(&extra, "schema", writer->schema.avro_json);
    json_t *metadata = hl_commit_new("COMPACT", &extra);
    uint64_t bytes = 0;
    for (size_t i = 0; i < self->slices.count; i++) {
        hl_commit_add_stat(writer->journal.table, metadata, &self->instant.time, &self->stats[i]);
        bytes += self->stats[i].size;
    }
    hl_file_groups groups = {0};
    hl_status status = find_groups(self, &groups, err);
    if (status == HL_OK)
        status = hl_journal_check_alone(&writer->journal, err);
    if (status == HL_OK)
        status = hl_journal_complete(&writer->journal, &self->instant, metadata, err);
    for (size_t i = 0; status == HL_OK && i < groups.count; i++) {
        hl_file_group *group = groups.items[i];
        if (!group)
            continue;
        group->slice.is_compacting = false;
        /* A commit may have given the group a newer base file meanwhile. */
        if (hl_time_compare(&group->slice.base_instant, &self->instant.time) == 0)
            hl_file_group_set_base(group, hl_text_copy(self->names.items[i]), self->stats[i].size, &self->instant.time,
                                   count_merged_logs(&group->slice, &self->slices.items[i]));
    }
    if (status == HL_OK)
        hl_log(HL_LOG_INFO, "compaction %s: %zu file groups, %.1f MiB", self->instant.time.text, self->slices.count,
               (double)bytes / HL_MIB);
    hl_vec_free(&groups);
    json_decref(metadata);
    hl_properties_free(&extra);
    return status;
}

void hl_compaction_free(hl_compaction *self)
{
    if (!self)
        return;
    hl_file_context_free(&self->files);
    hl_file_slices_free(&self->slices);
    hl_names_free(&self->names);
    free(self->stats);
    free(self);
}
