/* Merging a file group's logs into a new base file. Plans are Java's, so either side can finish the other's. */

#include "services/compaction.h"

#include "services/compaction_policy.h"
#include "table/file_name.h"
#include "write/markers.h"
#include "write/page_cache.h"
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

static void keep_share(hl_file_slices *slices, size_t part, size_t parts)
{
    size_t kept = 0;
    for (size_t i = 0; i < slices->count; i++) {
        if (i % parts == part)
            slices->items[kept++] = slices->items[i];
        else
            hl_file_slice_free(&slices->items[i]);
    }
    slices->count = kept;
}

static hl_status read_plan(compaction *self, size_t part, size_t parts, hl_error *err)
{
    json_t *plan = NULL;
    hl_status status = hl_instant_read(self->writer->journal.table, &self->instant, HL_STATE_REQUESTED, &plan, err);
    if (status == HL_OK)
        status = hl_compaction_plan_decode(plan, &self->slices, err);
    json_decref(plan);
    keep_share(&self->slices, part, parts);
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

/* By their places in the whole plan. */
static void name_files(compaction *self, size_t part, size_t parts)
{
    self->stats = hl_alloc(self->slices.count, sizeof *self->stats);
    for (size_t i = 0; i < self->slices.count; i++) {
        const hl_file_slice *slice = &self->slices.items[i];
        hl_vec_push(&self->names,
                    hl_base_file_name(slice->file_id, &self->instant.time, (unsigned)(part + i * parts), 0));
        self->stats[i] = (hl_write_stat){
            .partition = slice->partition, .file_id = slice->file_id, .name = self->names.items[i], .previous = slice};
    }
}

static hl_status start(compaction *self, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_buf markers = {0};
    name_files(self, 0, 1);
    for (const hl_write_stat *stat = self->stats; stat != self->stats + self->slices.count; stat++)
        hl_markers_add(writer->journal.table, stat->partition, stat->name, !stat->previous->base.name, &markers);
    hl_status status = hl_journal_start(&writer->journal, &self->instant, NULL, err);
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
    hl_uploads uploads = hl_uploads_begin(self->files.table->storage);
    self->files.uploads = &uploads;
    self->files.parquet.pool = job->spared_threads ? NULL : self->pool;
    hl_status status =
        hl_pool_run_sparing(self->pool, job->spared_threads, self->slices.count, compact_slice, self, err);
    self->files.uploads = NULL;
    return hl_uploads_await(&uploads, status, err);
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
        hl_uncache_slice(writer->storage, &self->slices.items[i]);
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
    hl_status status = self->job.is_resumed ? read_plan(self, 0, 1, err) : HL_OK;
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

const hl_service hl_compaction_service = {"compaction", plan, HL_CLAIM_COMPACTION, .changes_groups = true};

hl_status hl_compaction_stage(hl_writer *writer, const hl_stage *stage, hl_error *err)
{
    compaction *self = hl_new(compaction);
    *self = (compaction){.writer = writer,
                         .pool = writer->runtime->pool,
                         .instant = {.time = stage->time, .action = HL_ACTION_COMPACTION}};
    hl_status status = read_plan(self, stage->part, stage->parts, err);
    name_files(self, stage->part, stage->parts);
    if (status == HL_OK)
        status = hl_file_context_init(&self->files, writer->journal.table, &writer->journal.timeline,
                                      &writer->schema.fields, &writer->settings, writer->runtime, err);
    self->files.staging = stage->folder;
    if (status == HL_OK)
        status = run(&self->job, err);
    for (size_t i = 0; status == HL_OK && i < self->slices.count; i++)
        hl_stage_add_file(stage, &self->stats[i]);
    destroy(&self->job);
    return status;
}

typedef struct placing {
    hl_table *table;
    const hl_staged_files *files;
} placing;

static hl_status place_file(void *context, size_t number, hl_error *err)
{
    const placing *self = context;
    return hl_staged_file_place(self->table, &self->files->items[number], err);
}

hl_status hl_compaction_place(hl_job *job, const hl_staged_files *files, hl_error *err)
{
    compaction *self = (compaction *)job;
    size_t found = 0;
    for (size_t i = 0; i < files->count; i++) {
        const hl_write_stat *given = &files->items[i].stat;
        hl_file_name name;
        HL_ASSERT(hl_file_name_parse(given->name, &name));
        size_t number = name.is_log ? SIZE_MAX : strtoull(name.token.data, NULL, 10);
        if (number >= self->slices.count || strcmp(given->name, self->names.items[number]) != 0)
            continue;
        hl_write_stat *stat = &self->stats[number];
        *stat = (hl_write_stat){stat->partition, stat->file_id,  stat->name,     given->size,   stat->previous,
                                given->rows,     given->inserts, given->updates, given->deletes};
        found++;
    }
    if (found != self->slices.count || found != files->count)
        return hl_fail(err, HL_BAD_INPUT, "the receipts have %zu of the %zu files of compaction %s", found,
                       self->slices.count, self->instant.time.text);
    return hl_storage_each(self->writer->storage, files->count, place_file,
                           &(placing){self->writer->journal.table, files}, err);
}
