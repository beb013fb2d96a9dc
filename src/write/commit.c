/* Sealing a commit: requested, inflight, markers and data. sealed.c then writes the completed file. */

#include "base/log.h"
#include "table/file_name.h"
#include "write/incoming.h"
#include "write/log_writer.h"
#include "write/markers.h"
#include "write/page_cache.h"
#include "write/replaced.h"
#include "write/sorted_files.h"
#include "write/staged.h"

enum {
    MOST_FILES_OF_PART = 100000
};

typedef struct file_task {
    hl_file_group *group;
    bool is_log;
    bool is_written; /* False for a new group whose rows all came to nothing. */
    bool is_marked;  /* Its partition has been given its marker. */
    char *name;
    hl_write_stat stat;
} file_task;

typedef struct commit {
    hl_writer *writer;
    hl_instant instant;
    HL_VEC(file_task) tasks;
    hl_sort_order order;           /* Of a bulk insert. */
    size_t first_task;             /* In sequence numbers and generated keys, which must differ from part to part. */
    const hl_staged_files *staged; /* If others have written the files, those of the touched groups, in their order. */
    int64_t files_us;
} commit;

static int by_falling_work(const void *a, const void *b)
{
    const hl_file_group *first = *(hl_file_group *const *)a;
    const hl_file_group *second = *(hl_file_group *const *)b;
    return (first->pending.rows < second->pending.rows) - (first->pending.rows > second->pending.rows);
}

/* A partition's new groups come together, to share one sort. */
static int by_partition(const void *a, const void *b)
{
    const hl_file_group *first = *(hl_file_group *const *)a;
    const hl_file_group *second = *(hl_file_group *const *)b;
    int order = strcmp(first->slice.partition, second->slice.partition);
    return order ? order : (first->number > second->number) - (first->number < second->number);
}

static void plan_files(commit *self)
{
    hl_writer *writer = self->writer;
    /* So that the last task to start is a short one. */
    hl_vec_sort(&writer->index.touched, self->order.fields.count ? by_partition : by_falling_work);
    for (size_t i = 0; i < writer->index.touched.count; i++) {
        hl_file_group *group = writer->index.touched.items[i];
        const hl_file_slice *slice = &group->slice;
        bool has_files = hl_file_group_has_files(group);
        file_task task = {.group = group,
                          .is_log = writer->config.is_merge_on_read && has_files && !group->needs_base_file};
        task.name = task.is_log
                        ? hl_file_slice_next_log_name(writer->journal.table, slice, &self->instant.time, (unsigned)i)
                        : hl_base_file_name(slice->file_id, &self->instant.time, (unsigned)i, 0);
        task.stat = (hl_write_stat){.partition = slice->partition,
                                    .file_id = slice->file_id,
                                    .name = task.name,
                                    .previous = has_files ? slice : NULL};
        hl_vec_push(&self->tasks, task);
    }
}

static void plan_staged_files(commit *self)
{
    for (size_t i = 0; i < self->staged->count; i++) {
        hl_file_group *group = self->writer->index.touched.items[i];
        const hl_write_stat *stat = &self->staged->items[i].stat;
        file_task task = {group, *stat->name == '.', true, .name = hl_text_copy(stat->name), .stat = *stat};
        task.stat.previous = hl_file_group_has_files(group) ? &group->slice : NULL;
        hl_vec_push(&self->tasks, task);
    }
}

typedef struct announcement {
    commit *commit;
    const json_t *profile;
    hl_view markers;
} announcement;

/* In any order, since no data file is begun until both are there. */
static hl_status announce_part(void *context, size_t part, hl_error *err)
{
    const announcement *self = context;
    hl_journal *journal = &self->commit->writer->journal;
    hl_instant *instant = &self->commit->instant;
    return part ? hl_markers_write(journal->table, &instant->time, self->markers, err)
                : hl_journal_start(journal, instant, self->profile, err);
}

static hl_status announce_files(commit *self, hl_error *err)
{
    hl_journal *journal = &self->writer->journal;
    json_t *profile = hl_commit_new(hl_operation_name(self->writer->settings.operation), NULL);
    hl_buf markers = {0};
    for (size_t i = 0; i < self->tasks.count; i++) {
        const hl_write_stat *stat = &self->tasks.items[i].stat;
        hl_commit_add_stat(journal->table, profile, &self->instant.time, stat);
        hl_markers_add(journal->table, stat->partition, stat->name, !stat->previous, &markers);
    }
    announcement parts = {self, profile, hl_buf_view(&markers)};
    hl_status status = hl_storage_each(self->writer->storage, 2, announce_part, &parts, err);
    hl_buf_free(&markers);
    json_decref(profile);
    return status;
}

static hl_status write_log(const commit *self, file_task *task, hl_merge *merge, hl_error *err)
{
    const hl_writer *writer = self->writer;
    const hl_log_job job = {&writer->files, &writer->keying, &self->instant.time,         &task->group->pending,
                            &writer->spill, merge,           writer->index.orders_deletes};
    hl_status status = hl_write_log(&job, &task->stat, err);
    task->stat.inserts = HL_MIN(task->group->new_keys, task->stat.rows);
    task->stat.updates = task->stat.rows - task->stat.inserts;
    return status;
}

static hl_status hand_to_sorter(hl_merge *merge, hl_sorter *sorter, hl_write_stat *stat, hl_error *err)
{
    stat->rows = hl_merge_rows(merge);
    stat->inserts = hl_merge_count_changes(merge).inserts;
    return hl_sorter_add_merged(sorter, merge, err);
}

/* That is much cheaper. All its rows must be new, and nothing on their way may need their numbers. */
static bool can_number_in_file(const hl_writer *writer, const hl_file_group *group)
{
    return !hl_file_group_has_files(group) && writer->keying.key.fields.count &&
           writer->config.merge.fill == HL_FILL_NOTHING;
}

/* With a sorter, the rows of a base file go there, and the caller writes the file. */
static hl_status write_file(const commit *self, size_t number, hl_sorter *sorter, hl_error *err)
{
    hl_writer *writer = self->writer;
    file_task *task = &self->tasks.items[number];
    hl_file_group *group = task->group;
    const hl_file_slice without_files = {.partition = group->slice.partition, .file_id = group->slice.file_id};
    hl_merge_request request = hl_file_context_request(&writer->files, task->is_log ? &without_files : &group->slice);
    char *seqno_prefix = hl_format("%s_%zu_", self->instant.time.text, self->first_task + number);
    bool is_numbered_in_file = !sorter && can_number_in_file(writer, group);
    request.incoming = hl_incoming_source_new(&group->pending, &writer->spill, &writer->keying, &self->instant.time,
                                              is_numbered_in_file ? NULL : seqno_prefix);

    hl_merge *merge = NULL;
    hl_status status = hl_merge_open(&request, &merge, err);
    task->is_written = status == HL_OK && (task->stat.previous || hl_merge_rows(merge));
    if (task->is_written && !group->partition->has_files && !task->is_marked && !writer->files.staging)
        status = hl_partition_mark(writer->journal.table, group->slice.partition, &self->instant.time, err);
    if (task->is_written && status == HL_OK)
        status = task->is_log ? write_log(self, task, merge, err)
                 : sorter     ? hand_to_sorter(merge, sorter, &task->stat, err)
                              : hl_write_numbered(&writer->files, merge, is_numbered_in_file ? seqno_prefix : NULL,
                                                  &task->stat, err);
    hl_merge_free(merge);
    request.incoming->destroy(request.incoming);
    free(seqno_prefix);
    hl_pending_free(&group->pending);
    return status;
}

/* Whether the task's rows may trade places with those of the one before, so that the files' ranges do not overlap. */
static bool shares_sort(const commit *self, size_t number)
{
    if (!self->order.fields.count || self->writer->settings.buckets || number == 0 || number == self->tasks.count)
        return false;
    const file_task *task = &self->tasks.items[number];
    return task->group->partition == task[-1].group->partition && !task->stat.previous && !task[-1].stat.previous;
}

static hl_status write_sorted_files(const commit *self, size_t first, hl_error *err)
{
    const hl_writer *writer = self->writer;
    /* Plain inserts leave the key directory's memory unused. */
    size_t memory_bytes = writer->settings.merges_by_key
                              ? writer->files.merge_bytes
                              : hl_runtime_share(writer->runtime, HL_SHARE_DIRECTORY) / writer->runtime->threads;
    hl_sorter *sorter = hl_sorter_new(&self->order.fields, memory_bytes, NULL);
    size_t end = first;
    hl_status status = HL_OK;
    while (status == HL_OK && (end == first || shares_sort(self, end)))
        status = write_file(self, end++, sorter, err);
    for (file_task *task = self->tasks.items + first; status == HL_OK && task != self->tasks.items + end; task++)
        if (task->is_written && !task->is_log)
            status = hl_write_sorted(&writer->files, sorter, task->stat.rows, &task->stat, err);
    hl_sorter_free(sorter);
    return status;
}

static hl_status run_task(void *context, size_t number, hl_error *err)
{
    const commit *self = context;
    if (!self->order.fields.count)
        return write_file(self, number, NULL, err);
    return shares_sort(self, number) ? HL_OK : write_sorted_files(self, number, err);
}

static void set_count(hl_properties *extra, const char *key, size_t count)
{
    char *text = hl_format("%zu", count);
    hl_properties_set(extra, key, text);
    free(text);
}

static json_t *new_metadata(const hl_writer *writer, const hl_properties *given)
{
    hl_properties extra = {0};
    hl_properties_set(&extra, "schema", writer->schema.avro_json);
    for (size_t i = 0; given && i < given->count; i++)
        hl_properties_set(&extra, given->items[i].key, given->items[i].value);
    set_count(&extra, "hoodlet.rows.applied", writer->index.applied);
    set_count(&extra, "hoodlet.rows.stale", writer->index.stale);
    json_t *metadata = hl_commit_new(hl_operation_name(writer->settings.operation), &extra);
    hl_properties_free(&extra);
    return metadata;
}

hl_status hl_writer_request(hl_writer *writer, hl_instant *out, hl_error *err)
{
    hl_operation operation = writer->settings.operation;
    if (!hl_operation_replaces(operation))
        return hl_journal_request(&writer->journal,
                                  writer->config.is_merge_on_read ? HL_ACTION_DELTACOMMIT : HL_ACTION_COMMIT, NULL, out,
                                  err);
    json_t *plan = json_pack("{s:s}", "operationType", hl_operation_name(operation));
    hl_status status = hl_journal_request(&writer->journal, HL_ACTION_REPLACECOMMIT, plan, out, err);
    json_decref(plan);
    return status;
}

static hl_status mark_partition(void *context, size_t number, hl_error *err)
{
    const commit *self = context;
    file_task *task = &self->tasks.items[number];
    task->is_marked = !task->group->partition->has_files;
    if (!task->is_marked)
        return HL_OK;
    return hl_partition_mark(self->writer->journal.table, task->group->slice.partition, &self->instant.time, err);
}

/* A thread goes on to its next file while the last is on its way. On remote storage, new partitions are marked side by
 * side. */
static hl_status write_files(commit *self, hl_uploads *uploads, hl_error *err)
{
    hl_writer *writer = self->writer;
    int64_t start_us = hl_monotonic_us();
    hl_status status = writer->storage->remote && !writer->files.staging
                           ? hl_storage_each(writer->storage, self->tasks.count, mark_partition, self, err)
                           : HL_OK;
    *uploads = hl_uploads_begin(writer->storage);
    writer->files.uploads = uploads;
    if (status == HL_OK)
        status = hl_pool_run(writer->runtime->pool, self->tasks.count, run_task, self, err);
    writer->files.uploads = NULL;
    hl_parquet_series_rest(writer->files.parquet.series);
    self->files_us = hl_monotonic_us() - start_us;
    return status;
}

static hl_status place_file(void *context, size_t number, hl_error *err)
{
    const commit *self = context;
    hl_status status = mark_partition(context, number, err);
    return status == HL_OK ? hl_staged_file_place(self->writer->journal.table, &self->staged->items[number], err)
                           : status;
}

static hl_status store_files(commit *self, json_t *metadata, hl_error *err)
{
    hl_writer *writer = self->writer;
    hl_journal *journal = &writer->journal;
    hl_status status = self->staged ? HL_OK : hl_writer_request(writer, &self->instant, err);
    if (status != HL_OK)
        return status;
    if (self->staged)
        plan_staged_files(self);
    else
        plan_files(self);
    hl_writer_refresh_files(writer);
    hl_keeper_request_notes(journal->keeper, &writer->files.stored, &writer->files.noting);
    status = announce_files(self, err);
    if (status == HL_OK)
        status = self->staged ? hl_storage_each(writer->storage, self->tasks.count, place_file, self, err)
                              : write_files(self, &writer->sealed.uploads, err);
    if (status == HL_OK)
        status = hl_graves_write(&writer->index.graves, journal->table, &self->instant.time, err);
    for (size_t i = 0; status == HL_OK && i < self->tasks.count; i++)
        if (self->tasks.items[i].is_written)
            hl_commit_add_stat(journal->table, metadata, &self->instant.time, &self->tasks.items[i].stat);
    return status;
}

/* Moves the task's name into its group's slice. */
static void adopt_file(commit *self, file_task *task)
{
    hl_file_group *group = task->group;
    hl_index *index = &self->writer->index;
    if (task->is_log) {
        hl_file_name parts;
        HL_ASSERT(hl_file_name_parse(task->name, &parts));
        hl_vec_push(&group->slice.logs, (hl_data_file){.name = task->name,
                                                       .size = task->stat.size,
                                                       .committed_size = task->stat.size,
                                                       .time = parts.time});
        task->name = NULL;
        return;
    }
    group->folded_stamp = index->stamp;
    group->has_unsure_deletes = false;
    if (task->is_written) {
        hl_sizing_observe(&index->sizing, task->stat.size, task->stat.rows);
        hl_uncache_slice(self->writer->storage, &group->slice);
        hl_file_group_set_base(group, task->name, task->stat.size, &self->instant.time, group->slice.logs.count);
        task->name = NULL;
    }
}

static hl_status touch_every_group(hl_writer *writer, hl_error *err)
{
    hl_status status = hl_layout_open_all(&writer->layout, err);
    for (size_t i = 0; status == HL_OK && i < writer->layout.partitions.count; i++) {
        const hl_file_groups *groups = &writer->layout.partitions.items[i]->groups;
        for (size_t j = 0; j < groups->count; j++) {
            hl_file_group *group = groups->items[j];
            group->needs_base_file |= hl_file_group_has_files(group);
            if (hl_file_group_has_files(group) && group->pending.rows == 0)
                hl_vec_push(&writer->index.touched, group);
        }
    }
    writer->rewrites_all = false;
    return status;
}

static void warn_of_idle_deletes(const hl_writer *writer)
{
    const hl_index *index = &writer->index;
    if (index->dropped_deletes)
        hl_log(HL_LOG_WARNING,
               "an insert deletes nothing, so rows flagged as deletes were left out (%zu); --op upsert applies them",
               index->dropped_deletes);
    bool needs_partitions = writer->config.partition_fields.count && !writer->settings.is_global;
    if (writer->settings.operation == HL_OP_DELETE && needs_partitions && index->stale && !index->applied)
        hl_log(HL_LOG_WARNING, "nothing was deleted; a key is looked for only in the partition that its row names");
}

static hl_status find_order(commit *self, hl_error *err)
{
    const hl_writer *writer = self->writer;
    return writer->settings.operation == HL_OP_BULK_INSERT && writer->index.touched.count && !self->staged
               ? hl_sort_order_of_bulk_insert(&writer->files, writer->options, &self->order, err)
               : HL_OK;
}

static hl_status seal(commit self, const hl_properties *extra, hl_error *err)
{
    hl_writer *writer = self.writer;
    hl_sealed_commit *sealed = &writer->sealed;
    HL_ASSERT(!sealed->metadata);
    bool rewrites_all = writer->rewrites_all;
    bool replaces = hl_operation_replaces(writer->settings.operation);
    bool has_moved_keys = false;
    json_t *metadata = new_metadata(writer, extra);
    hl_status status = hl_writer_take_turn(writer, err);
    if (status == HL_OK) {
        status = hl_position_merge(&writer->position, &writer->journal, &writer->topics, metadata, err);
        writer->turn.is_outdated |= status == HL_CONFLICT;
    }
    if (status == HL_OK)
        status = hl_position_carry(&writer->position, &writer->journal, metadata, err);
    if (status == HL_OK && rewrites_all)
        status = touch_every_group(writer, err);
    if (status == HL_OK && replaces)
        status = hl_replaced_add_to_commit(writer, metadata, err);
    if (status == HL_OK)
        status = hl_give_way_to_pending_rows(writer, err);
    if (status == HL_OK)
        status = find_order(&self, err);
    if (status == HL_OK)
        status = store_files(&self, metadata, err);

    if (status == HL_OK) {
        sealed->metadata = json_incref(metadata);
        sealed->instant = self.instant;
        warn_of_idle_deletes(writer);
    } else {
        hl_sealed_abandon(sealed);
        hl_turn_end_batch(writer, false);
    }

    hl_commit_summary *out = &sealed->summary;
    *out = (hl_commit_summary){.instant = self.instant.time,
                               .applied = writer->index.applied,
                               .stale = writer->index.stale,
                               .files_us = self.files_us};
    for (size_t i = 0; i < self.tasks.count; i++) {
        file_task *task = &self.tasks.items[i];
        has_moved_keys |= writer->settings.merges_by_key && shares_sort(&self, i);
        out->files += task->is_written;
        out->bytes += task->stat.size;
        if (status == HL_OK)
            adopt_file(&self, task);
        free(task->name);
    }
    hl_index_end_commit(&writer->index);
    if (replaces || has_moved_keys || writer->turn.must_forget)
        hl_index_forget(&writer->index);
    writer->turn.must_forget = false;
    hl_sort_order_free(&self.order);
    hl_spill_free(&writer->spill);
    hl_vec_free(&self.tasks);
    json_decref(metadata);
    /* The next rows would have to read what it has written. */
    bool is_needed = rewrites_all || !writer->layout.partitions.count;
    return status == HL_OK && is_needed ? hl_sealed_settle(writer, err) : status;
}

static hl_status run_commit(commit self, const hl_properties *extra, hl_commit_summary *out, hl_error *err)
{
    hl_status status = seal(self, extra, err);
    *out = self.writer->sealed.summary;
    return status == HL_OK ? hl_writer_complete(self.writer, out, err) : status;
}

hl_status hl_writer_seal(hl_writer *writer, const hl_properties *extra, hl_error *err)
{
    return seal((commit){.writer = writer}, extra, err);
}

hl_status hl_writer_commit(hl_writer *writer, const hl_properties *extra, hl_commit_summary *out, hl_error *err)
{
    return run_commit((commit){.writer = writer}, extra, out, err);
}

hl_status hl_writer_stage(hl_writer *writer, const hl_stage *stage, hl_error *err)
{
    if (writer->index.touched.count > MOST_FILES_OF_PART)
        return hl_fail(err, HL_BAD_INPUT, "one part would write more than %d files", MOST_FILES_OF_PART);
    commit self = {.writer = writer, .instant.time = stage->time, .first_task = stage->part * MOST_FILES_OF_PART};
    hl_status status = find_order(&self, err);
    plan_files(&self);
    writer->files.staging = stage->folder;
    hl_uploads uploads = {0};
    if (status == HL_OK)
        status = write_files(&self, &uploads, err);
    status = hl_uploads_await(&uploads, status, err);
    writer->files.staging = NULL;
    for (size_t i = 0; i < self.tasks.count; i++) {
        if (self.tasks.items[i].is_written)
            hl_stage_add_file(stage, &self.tasks.items[i].stat);
        free(self.tasks.items[i].name);
    }
    hl_sort_order_free(&self.order);
    hl_vec_free(&self.tasks);
    return status;
}

hl_status hl_writer_commit_staged(hl_writer *writer, const hl_instant *instant, const hl_staged_files *files,
                                  const hl_properties *extra, hl_commit_summary *out, hl_error *err)
{
    for (size_t i = 0; i < files->count; i++) {
        const hl_write_stat *stat = &files->items[i].stat;
        hl_partition *partition = NULL;
        hl_status status = hl_index_admit(&writer->index, stat->partition, true, err);
        if (status == HL_OK)
            status = hl_layout_partition(&writer->layout, stat->partition, &partition, err);
        if (status != HL_OK)
            return status;
        hl_file_group *group = hl_partition_find_group(partition, stat->file_id);
        hl_vec_push(&writer->index.touched,
                    group ? group : hl_layout_add_named_group(&writer->layout, partition, hl_text_copy(stat->file_id)));
    }
    return run_commit((commit){.writer = writer, .instant = *instant, .staged = files}, extra, out, err);
}
