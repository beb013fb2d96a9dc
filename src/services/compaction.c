/* Merging a file group's logs into a new base file. Plans are Java's, so either side can finish the other's. */

#include "services/compaction_policy.h"
#include "services/service.h"
#include "table/file_name.h"
#include "write/markers.h"
#include "write/rollback.h"

typedef struct compaction {
    hl_job job;
    hl_writer *writer; /* For the coordinator alone. */
    hl_pool *pool;
    hl_instant instant;
    hl_file_context files;
    hl_file_slices slices;
    hl_names names;       /* Of the new base files, */
    hl_write_stat *stats; /* and their figures, in the order of `slices`. */
} compaction;

/* The group of each slice, or NULL where it has been replaced. Only while the instant is pending. */
static hl_status find_groups(compaction *self, hl_file_groups *out, hl_error *err)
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
static hl_status find_sizes(compaction *self, hl_error *err)
{
    hl_file_groups groups = {0};
    hl_status status = find_groups(self, &groups, err);
    for (size_t i = 0; i < groups.count; i++) {
        hl_file_slice *planned = &self->slices.items[i];
        if (groups.items[i] && planned->base.name)
            planned->base.size = groups.items[i]->slice.base.size;
        for (size_t j = 0; groups.items[i] && j < groups.items[i]->slice.logs.count; j++) {
            const hl_data_file *known = &groups.items[i]->slice.logs.items[j];
            for (size_t k = 0; k < planned->logs.count; k++)
                if (strcmp(planned->logs.items[k].name, known->name) == 0) {
                    planned->logs.items[k].size = known->size;
                    planned->logs.items[k].committed_size = known->committed_size;
                }
        }
    }
    hl_vec_free(&groups);
    return status;
}

static hl_status read_plan(compaction *self, hl_error *err)
{
    json_t *plan = NULL;
    hl_status status = hl_instant_read(self->writer->journal.table, &self->instant, HL_STATE_REQUESTED, &plan, err);
    if (status == HL_OK)
        status = hl_compaction_plan_decode(plan, &self->slices, err);
    json_decref(plan);
    return status == HL_OK ? find_sizes(self, err) : status;
}

/* The files of an earlier try would pass for this one's once the instant completes. */
static hl_status remove_leftovers(compaction *self, hl_error *err)
{
    hl_table *table = self->writer->journal.table;
    hl_instant_files leftovers = {0};
    hl_status status = HL_OK;
    if (self->instant.state == HL_STATE_INFLIGHT)
        status = hl_instant_files_find(table, &self->instant, &leftovers, err);
    if (status == HL_OK)
        status = hl_undo_files(table, &self->instant.time, NULL, &leftovers, err);
    hl_instant_files_free(&leftovers);
    return status == HL_OK ? hl_markers_remove(table, &self->instant.time, err) : status;
}

static hl_status schedule(compaction *self, const hl_file_groups *groups, hl_error *err)
{
    hl_writer *writer = self->writer;
    json_t *plan = hl_compaction_plan_encode(self->slices.items, self->slices.count);
    hl_status status = hl_journal_request(&writer->journal, HL_ACTION_COMPACTION, plan, &self->instant, err);
    json_decref(plan);
    for (size_t i = 0; status == HL_OK && i < groups->count; i++) {
        hl_file_group *group = groups->items[i];
        group->slice.is_compacting = true;
        group->slice.base_instant = self->instant.time;
        group->folded_stamp = writer->index.stamp - 1;
        group->has_unsure_deletes = false;
    }
    return status;
}

static hl_status start(compaction *self, hl_error *err)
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
    if (status == HL_OK)
        hl_keeper_request_notes(writer->journal.keeper, &self->files.stored, &self->files.noting);
    hl_buf_free(&markers);
    return status;
}

static hl_status compact_slice(void *context, size_t number, hl_error *err)
{
    compaction *self = context;
    hl_merge_request request = hl_file_context_request(&self->files, &self->slices.items[number]);
    request.as_of = &self->instant.time;
    hl_merge *merge = NULL;
    hl_status status = hl_merge_open(&request, &merge, err);
    if (status == HL_OK)
        status = hl_write_merged(&self->files, merge, &self->stats[number], err);
    hl_merge_free(merge);
    self->job.work_done++;
    return status;
}

static hl_status run(hl_job *job, hl_error *err)
{
    compaction *self = (compaction *)job;
    return hl_pool_run_sparing(self->pool, job->spared_threads, self->slices.count, compact_slice, self, err);
}

static void cancel(hl_job *job)
{
    ((compaction *)job)->files.is_cancelled = true;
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

static hl_status complete(hl_job *job, hl_error *err)
{
    compaction *self = (compaction *)job;
    hl_writer *writer = self->writer;
    hl_properties extra = {0};
    hl_properties_set(&extra, "schema", writer->schema.avro_json);
    json_t *metadata = hl_commit_new("COMPACT", &extra);
    job->outputs.files = self->slices.count;
    for (size_t i = 0; i < self->slices.count; i++) {
        hl_commit_add_stat(writer->journal.table, metadata, &self->instant.time, &self->stats[i]);
        job->outputs.bytes += self->stats[i].size;
    }
    hl_file_groups groups = {0};
    hl_status status = find_groups(self, &groups, err);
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
    hl_vec_free(&groups);
    json_decref(metadata);
    hl_properties_free(&extra);
    return status;
}

static void destroy(hl_job *job)
{
    compaction *self = (compaction *)job;
    hl_file_context_free(&self->files);
    hl_file_slices_free(&self->slices);
    hl_names_free(&self->names);
    free(self->stats);
    free(self);
}

static hl_status prepare(compaction *self, const hl_service_request *request, const hl_file_groups *due, hl_error *err)
{
    hl_status status = self->job.is_resumed ? read_plan(self, err) : HL_OK;
    for (size_t i = 0; i < due->count; i++)
        hl_vec_push(&self->slices, hl_file_slice_copy(&due->items[i]->slice));
    for (size_t i = 0; i < self->slices.count; i++)
        hl_job_add_slice(&self->job, request, &self->slices.items[i]);
    self->job.work = self->slices.count;
    if (status == HL_OK && !request->is_dry_run)
        status = self->job.is_resumed ? remove_leftovers(self, err) : schedule(self, due, err);
    self->job.time = self->instant.time;
    return status == HL_OK && !request->is_dry_run ? start(self, err) : status;
}

static hl_status plan(const hl_service_request *request, hl_job **out, hl_error *err)
{
    hl_writer *writer = request->writer;
    if (!writer->config.is_merge_on_read || writer->layout.ignores_files ||
        !(request->is_by_hand || hl_compaction_is_automatic(writer->options)))
        return HL_OK;
    const hl_instant *pending = hl_timeline_oldest_pending(&writer->journal.timeline, HL_ACTION_COMPACTION);
    hl_file_groups due = {0};
    hl_status status = pending ? HL_OK : hl_compaction_choose(writer, request->is_by_hand, &due, err);
    if (status == HL_OK && (pending || due.count)) {
        compaction *self = hl_new(compaction);
        *self = (compaction){.job = {.run = run,
                                     .cancel = cancel,
                                     .complete = complete,
                                     .destroy = destroy,
                                     .is_resumed = pending != NULL},
                             .writer = writer,
                             .pool = writer->runtime->pool};
        if (pending)
            self->instant = *pending;
        *out = &self->job;
        status = prepare(self, request, &due, err);
    }
    hl_vec_free(&due);
    return status;
}

const hl_service hl_compaction_service = {"compaction", plan, HL_CLAIM_COMPACTION};
